# Writes cases.txt: simulated chains, and what R's posterior package (1.4.0) makes of them.
# Run it in this folder. A case is three lines: its name and chains, its draws, its results.
suppressMessages(library(posterior))
set.seed(1)

ar <- function(length, chains, rho) {
  noise <- matrix(rnorm(length * chains, sd = sqrt(1 - rho^2)), length)
  matrix(stats::filter(noise, rho, "recursive"), length)
}
repeated <- function(x) apply(x, 2, function(chain) chain[sort(sample(nrow(x), replace = TRUE))])

cases <- list(
  independent = ar(200, 4, 0),
  antithetic = ar(200, 4, -0.4),
  capped = ar(100, 2, -0.9),
  slow = ar(250, 4, 0.9),
  odd_length = ar(151, 3, 0.5),
  one_chain = ar(300, 1, 0.3),
  heavy_tailed = exp(6 * ar(200, 4, 0.3)),
  rejections = repeated(ar(200, 4, 0)),
  counts = round(exp(ar(201, 2, 0.6))),
  indicator = 1 * (ar(200, 2, 0.5) > 0.5),
  unequal_scales = ar(100, 4, 0.2) %*% diag(c(1, 1, 1, 4)),
  stuck_chain = cbind(ar(100, 3, 0.2), 0.3),
  long_and_apart = sweep(ar(1200, 2, 0.8), 2, c(0, 3), "+"),
  short = ar(8, 4, 0),
  too_short = ar(5, 4, 0),
  constant = matrix(2.5, 20, 2)
)

chain_acf <- function(chain) drop(acf(chain, lag.max = 100, plot = FALSE)$acf)
simple_ess <- function(chain) length(chain) / (1 + 2 * sum(pmax(chain_acf(chain)[-1], 0)))

results <- function(x) {
  p <- c(0.025, 0.5, 0.9)
  c(mean(x), sd(x), quantile(x, p), rhat(x), ess_bulk(x), ess_tail(x), ess_mean(x),
    ess_quantile(x, c(p, 1)), mcse_mean(x), mcse_sd(x), mcse_quantile(x, p), mcse_mean(x <= 0.5),
    rowMeans(apply(x, 2, chain_acf))[2:4], sum(apply(x, 2, simple_ess)))
}

lines <- lapply(names(cases), function(name) {
  text <- sprintf("%.5g", cases[[name]])
  x <- matrix(as.numeric(text), ncol = ncol(cases[[name]]))
  expected <- suppressWarnings(results(x))
  c(paste(name, ncol(x)), paste(text, collapse = " "),
    paste(ifelse(is.na(expected), "nan", sprintf("%.15g", expected)), collapse = " "))
})
writeLines(unlist(lines), "cases.txt")
