# Writes what R's model.matrix() makes of some formulas, for the tests of design matrices.
# Run it in this folder: Rscript make.R
library(splines)
set.seed(1)
rows <- function(x) data.frame(x = x, z = round(rnorm(length(x)), 2),
                               f = rep_len(c("a", "b", "c"), length(x)),
                               g = rep_len(c("u", "u", "v", "v", "v"), length(x)))
fitted <- rows(round(rexp(15, 0.3), 2))
new <- rows(c(-2, 0.5, 3, 40))  # on both sides of every boundary
write.csv(fitted, "fitted.csv", row.names = FALSE)
write.csv(new, "new.csv", row.names = FALSE)

formulas <- c(
  "ns(x)", "ns(x, 2)", "ns(x, df = 3)", "ns(x, 6)", "ns(x, 4, intercept = TRUE) - 1",
  "ns(x, knots = 2.5, Boundary.knots = c(0, 5))", "ns(x, 3, B = c(1, 8))",
  "ns(x, knots = c(4, 1, 2))", "ns(exp(x / 10), 3)",
  "bs(x)", "bs(x, 5)", "bs(x, knots = c(2, 4), degree = 1)", "bs(x, df = 4, degree = 2)",
  "0 + bs(x, 6, intercept = TRUE)",
  "poly(x, 1)", "poly(x, 4)", "poly(x, 3, raw = TRUE)",
  "scale(x)", "scale(x, scale = FALSE)", "scale(x, center = FALSE)",
  "f * g", "f:g", "f + f:g", "g + f:g", "f / g", "0 + f + g", "0 + x + f * g", "x:f", "x + x:f",
  "f:x + g:x", "(x + f + g)^2", "(x + f + g)^3 - x:f:g", "f * g - f", "x %in% f", "(x + z) / g",
  "f * ns(x, 2)", "ns(x, 2):g", "z:g + x", "I(x^2) + abs(z):I(-x / 2)")

# A row per formula: the matrix of the fitted rows and then that of the new, column by column.
values <- vapply(formulas, function(text) {
  frame <- model.frame(as.formula(paste("~", text)), fitted)
  terms <- terms(frame)
  again <- suppressWarnings(model.frame(terms, new, xlev = .getXlevels(terms, frame)))
  paste(signif(c(model.matrix(terms, frame), model.matrix(terms, again)), 13), collapse = " ")
}, "")
write.csv(data.frame(formula = formulas, values = values), "matrices.csv", row.names = FALSE)
