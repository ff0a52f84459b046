# Writes expected.csv: what R's loo package (2.5.1) makes of log likelihoods that follow a formula.
library(loo)
cases <- expand.grid(draws = c(100, 4000), power = c(-0.3, 0.1, 0.6, 1.2))
results <- t(mapply(function(draws, power) {
  d <- seq_len(draws)
  log_lik <- matrix(power * log((d - 0.5) / draws) + 0.3 * sin(d) - 2)
  by_loo <- suppressWarnings(loo(log_lik, r_eff = 1))
  by_waic <- suppressWarnings(waic(log_lik))
  c(by_loo$pointwise[1, c("elpd_loo", "p_loo")], k = by_loo$diagnostics$pareto_k,
    by_waic$pointwise[1, c("elpd_waic", "p_waic")])
}, cases$draws, cases$power))
write.csv(cbind(cases, results), "expected.csv", row.names = FALSE, quote = FALSE)
