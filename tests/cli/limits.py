"""Past a limit of docs/limits.md, the program refuses with little work and little memory."""

import resource
import unittest

from project import ProgramTest

BUDGET = {resource.RLIMIT_CPU: 1, resource.RLIMIT_DATA: 200_000_000}


def keep_to_budget() -> None:
    for kind, most in BUDGET.items():
        resource.setrlimit(kind, (most, most))


def outcome(formula: str, family: str = "gaussian", keys: str = "", name: str = "y") -> str:
    return (f'[[outcome]]\nname = "{name}"\ndata = "data.csv"\nformula = "{formula}"\n'
            f'family = "{family}"\n{keys}\n')


def names(count: int, form: str = "x{}", between: str = " + ") -> str:
    return between.join(form.format(k) for k in range(count))


class Limits(ProgramTest):
    def table(self, rows: int, **columns) -> None:
        columns = {"y": lambda i: 1 + i * 7 % 11, "x": lambda i: i / 8} | columns
        lines = (",".join(str(cell(i)) for cell in columns.values()) for i in range(rows))
        self.write("data.csv", ",".join(columns) + "\n" + "\n".join(lines))

    def past(self, limit: int | str, *arguments) -> None:
        with self.subTest(limit=limit, arguments=arguments[:4]):
            done = self.tenon(*arguments, status=2, preexec_fn=keep_to_budget)
            self.assertIn(str(limit), done.stderr)
            self.assertLess(len(done.stderr), 1000)

    def model_past(self, limit: int | str, model: str, *options) -> None:
        self.write("model.toml", model)
        self.past(limit, "fit", "model.toml", "--threads", "1", *options)

    def test_the_model_file(self):
        self.model_past(1_000_000, "#" * 1_000_001)
        self.model_past(300, f"{'k' * 301} = 1")
        self.model_past("8 dots", f"[{names(100_000, 'k', '.')}]")
        self.model_past(256, "k = " + "[" * 100_000)
        self.model_past(100, "".join(outcome("y ~ 1", name=f"y{k}") for k in range(101)))
        self.model_past(1000, outcome("Surv(y) ~ 1", "piecewise", f"cuts = {list(range(1, 1002))}"))

    def test_formulas(self):
        self.model_past(50_000, outcome("y ~ " + names(10_000)))
        self.model_past(64, outcome("y ~ " + "(" * 20_000 + "x" + ")" * 20_000))
        self.model_past(64, outcome("y ~ I(" + "-" * 20_000 + "x)"))
        self.model_past(1000, outcome(f"y ~ I({names(5000, 'x', '*')})"))
        self.model_past(2000, outcome(f"y ~ ({names(26)})^20"))
        self.model_past(2000, outcome(f"y ~ ({names(900)})^2"))
        self.model_past(2000, outcome(f"y ~ {names(40, between='*')}"))
        self.model_past(100, outcome(f"y ~ {names(101, '(1 | g{})')}"))
        self.model_past(200, outcome("y ~ ns(x, 2^31)"))
        self.model_past(20, outcome("y ~ poly(x, 21)"))
        self.model_past(7, outcome("y ~ bs(x, degree = 8)"))

    def test_columns_levels_and_effects(self):
        self.table(20_000, a=lambda i: f"a{i}", b=lambda i: f"b{i % 1500}", c=lambda i: f"c{i % 101}")
        self.model_past(2000, outcome("y ~ a"))
        self.model_past(5000, outcome("y ~ b * c"))
        self.model_past(100, outcome("y ~ (c | b)"))
        self.model_past(2000, outcome("y ~ exnex(a)"))
        self.model_past(2000, outcome("Surv(y) ~ strata(a)", "weibull"))
        self.model_past(20_000, outcome("Surv(x + 1) ~ strata(b)", "piecewise", f"cuts = {list(range(1, 20))}"))

    def test_parameters(self):
        self.table(2000, a=lambda i: f"a{i % 1700}")
        model = "".join(outcome("y ~ a", name=f"y{k}") for k in range(3))
        for method in ("inla", "mcmc"):
            self.model_past("5100 parameters", model, "--method", method)

    def test_the_size_of_a_design(self):
        self.table(300_000, b=lambda i: f"b{i % 1900}")
        self.model_past(500_000_000, outcome("y ~ b"))

    def test_files(self):
        for name, size in (("data.csv", 2_000_000_000), ("saved.fit", 16_000_000_000)):
            with open(self.folder / name, "wb") as sparse:
                sparse.truncate(size + 1)
        self.past(2_000_000_000, "fit", "model.toml")
        self.past(2_000_000_000, "diagnose", "data.csv")
        self.past(16_000_000_000, "summary", "saved.fit")

    def test_draws(self):
        mcmc = ("fit", "model.toml", "--method", "mcmc", "--threads", "1")
        self.past(10_000_000, *mcmc, "--draws", str(2**31))
        self.past(10_000_000, *mcmc, "--warmup", str(2**31))
        self.past(256, *mcmc, "--chains", "257")
        self.past("1e+09", *mcmc, "--chains", "256", "--draws", "10000000")
        self.past(256, "fit", "model.toml", "--threads", "257")

    def test_predictions(self):
        self.table(20, g=lambda i: i % 5)
        self.write("model.toml", 'subject = "g"\ntime = "x"\n' + outcome("y ~ x + (1 | g)"))
        self.tenon("fit", "model.toml", "--save", "saved.fit")
        predict = ("predict", "saved.fit", "--data", "y=data.csv", "--threads", "1")
        self.past(2000, *predict, "--times", names(2001, "{}", ","))
        self.past(65_536, *predict, "--times", "1", "--draws", "65537")
        self.past(10_000_000, *predict, "--times", names(2000, "{}", ","), "--draws", "65536")


if __name__ == "__main__":
    unittest.main()
