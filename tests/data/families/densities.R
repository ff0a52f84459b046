# Writes densities.txt, the log probabilities that tests/unit/family/families.cpp expects, from base
# R's distributions alone. Run it in this folder: Rscript densities.R

log_sum <- function(x) if (max(x) == -Inf) -Inf else max(x) + log(sum(exp(x - max(x))))
log_complement <- function(x) if (x > -log(2)) log(-expm1(x)) else log1p(-exp(x))

# log p, or log(1 - p)
log_inverse <- function(link, eta, success = TRUE) switch(link,
  logit = plogis(eta, lower.tail = success, log.p = TRUE),
  probit = pnorm(eta, lower.tail = success, log.p = TRUE),
  cloglog = pexp(exp(eta), lower.tail = success, log.p = TRUE))

from_r <- function(name, y, side, ..., step = 0) switch(side,
  none = get(paste0("d", name))(y, ..., log = TRUE),
  below = get(paste0("p", name))(y, ..., log.p = TRUE),
  above = get(paste0("p", name))(y - step, ..., lower.tail = FALSE, log.p = TRUE))

by_summing <- function(log_pmf, y, n, side) log_sum(log_pmf(switch(side, none = y, below = 0:y, above = y:n)))

ordinal <- function(link, cuts, y, eta) {
  ends <- c(-Inf, cuts, Inf)[y + 0:1] - eta
  if (sum(ends) > 0) ends <- -rev(ends)
  tails <- log_inverse(link, ends)
  tails[2] + log_complement(tails[1] - tails[2])
}

plain <- function(r, y, side) with(r, {
  if (link %in% c("logit", "probit", "cloglog")) {
    p <- exp(log_inverse(link, eta))
    q <- exp(log_inverse(link, eta, FALSE))
  }
  switch(family,
    gaussian = from_r("norm", y, side, eta, first),
    student = from_r("t", (y - eta) / first, side, second) - (side == "none") * log(first),
    lognormal = from_r("lnorm", y, side, eta, first),
    poisson = from_r("pois", y, side, exp(eta), step = 1),
    negbinomial = from_r("nbinom", y, side, size = first, mu = exp(eta), step = 1),
    binomial = if (trials > 100) from_r("binom", y, side, trials, p, step = 1) else
      by_summing(function(k) lchoose(trials, k) + k * log_inverse(link, eta) +
                   (trials - k) * log_inverse(link, eta, FALSE), y, trials, side),
    betabinomial = by_summing(function(k) lchoose(trials, k) - lbeta(first * p, first * q) +
                                lbeta(k + first * p, trials - k + first * q), y, trials, side),
    gamma = from_r("gamma", y, side, first, scale = exp(eta) / first),
    beta = from_r("beta", y, side, first * p, first * q),
    ordinal = ordinal(link, c(first, second), y, eta))
})

modified <- function(row) {
  r <- row[setdiff(names(row), c("y", "side"))]
  y <- row$y
  side <- row$side
  if (r$zeros == "none") return(plain(r, y, side))
  log_pi <- log_inverse(r$zero_link, r$zero)
  log_rest <- log_inverse(r$zero_link, r$zero, FALSE)
  if (r$marginal) r$eta <- r$eta - log_rest - (r$family == "lognormal") * r$first^2 / 2
  discrete <- r$family %in% c("poisson", "negbinomial", "binomial", "betabinomial")
  holds_zero <- switch(side, none = y == 0, below = y >= 0, above = y <= 0)
  own <- if (y == 0 && side == "none" && !(discrete && r$zeros == "inflated")) -Inf else
    if (discrete && r$zeros == "hurdle") {
      positive <- if (side == "below") log_sum(sapply(1:y, plain, r = r, side = "none")) else plain(r, y, side)
      positive - plain(r, 1, "above")
    } else plain(r, y, side)
  log_sum(c(if (holds_zero) log_pi, log_rest + own))
}

sides <- c("none", "below", "above")
links <- c("logit", "probit", "cloglog")
cases <- function(family, link, eta, y, first = 1, second = 1, trials = 1, side = sides,
                  zeros = "none", zero_link = "logit", marginal = 0) {
  grid <- expand.grid(family = family, link = link, zeros = zeros, zero_link = zero_link,
                      marginal = marginal, eta = eta, zero = -0.6, first = first, second = second,
                      trials = trials, y = y, side = side, stringsAsFactors = FALSE)
  grid[grid$y != 0 | grid$side == "none", ]
}
both <- c("inflated", "hurdle")

table <- rbind(
  cases("gaussian", "identity", c(0.3, 900), c(-2, 0.3), 0.7),
  cases("student", "identity", c(0.3, 900), c(-2, 0.3), 0.7, c(0.6, 5, 1e7)),
  cases("lognormal", "identity", c(0.3, -50), c(0.01, 2), 0.7),
  cases("poisson", "log", c(-60, 1.2, 9), c(0, 3, 40)),
  cases("poisson", "log", log(5e6) + c(0, 0.002), 5001000),
  cases("negbinomial", "log", c(-30, 1.2, 9), c(0, 40), c(0.02, 3)),
  cases("negbinomial", "log", 1.2, c(0, 4), 1e6),
  cases("negbinomial", "log", log(5e6), 5001000, c(3, 1e7)),
  cases("binomial", links, c(-45, 0.4, 8), 0:1, side = "none"),
  cases("binomial", links, c(-45, 0.4, 8), c(0, 5), trials = 12),
  cases("binomial", "logit", 0.0005, 2e6, trials = 4e6),
  cases("betabinomial", links, c(-9, 0.4), c(0, 5), c(0.3, 400), trials = 12),
  cases("gamma", "log", c(-6, 0.5, 30), c(0.2, 1.7), c(0.05, 2, 3000)),
  cases("beta", "logit", c(-6, 0.5), c(1e-9, 0.62), c(0.4, 7, 900)),
  # On both sides of each change of method, and where exponentials overflow.
  cases("poisson", "log", c(2.7, 3.2, 50), c(15, 16), side = sides[-1]),
  cases("gamma", "log", c(-200, -1.8, -1.6, -0.4, -0.3), 1, 2, side = sides[-1]),
  cases("student", "identity", 0, c(-1.5, -1.4, 1.4, 1.5), 1, 5, side = sides[-1]),
  cases("beta", "logit", -650, 0.3, 3, side = sides[-1]),
  cases("negbinomial", "log", -650, 3, 3, side = sides[-1]),
  cases("betabinomial", links[1:2], 0.4, 9, 6, trials = 24:25, side = "none"),
  cases("ordinal", c("logit", "probit"), c(-70, -1, 0.2, 3, 70), 1:3, -0.5, 1.1, side = "none"),
  cases("poisson", "log", c(-40, 1.2), c(0, 2), zeros = both),
  cases("poisson", "log", 1.2, c(0, 2), zeros = both, zero_link = links[-1]),
  cases("negbinomial", "log", c(-40, 1.2), c(0, 2), 0.8, zeros = both),
  cases(c("binomial", "betabinomial"), links, 0.4, c(0, 5), 6, trials = 12, zeros = both),
  cases("betabinomial", "logit", -12, c(1, 5), 6, trials = 12, zeros = "hurdle", side = "none"),
  cases(c("gaussian", "student"), "identity", 0.3, c(-1, 0, 2), 0.7, 5, zeros = "hurdle"),
  cases("lognormal", "identity", 0.3, c(0, 2), 0.7, zeros = "hurdle", marginal = 0:1),
  cases("gamma", "log", 0.3, c(0, 2), 2.5, zeros = "hurdle", zero_link = links, marginal = 0:1),
  cases("beta", "logit", 0.3, c(0, 0.4), 7, zeros = both))

table$log_p <- sapply(seq_len(nrow(table)), function(i) modified(as.list(table[i, ])))
stopifnot(all(is.finite(table$log_p)))
for (column in c("eta", "log_p")) table[[column]] <- sprintf("%.16g", table[[column]])
write.table(table, "densities.txt", quote = FALSE, row.names = FALSE)
