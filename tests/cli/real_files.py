"""Files as people save them, and labels that mean something to a parser, through the program."""

import csv
import html.parser
import io
import unicodedata
import unittest

from project import ProgramTest, by_name

# Each label, as parameter names spell it.
LABELS = {"HER2+": "HER2+", "HER2-": "HER2-", "a,b": "`a,b`", "x]": "`x]`", ">=65": ">=65",
          "=1+1": "=1+1", "<script>": "<script>", 'say "x"': 'say "x"', "@é\\": "@é\\"}
MODEL = """
subject = "id"
time = "t"
[[outcome]]
name = "y"
data = "data.csv"
formula = "y ~ {}"
family = "gaussian"
[priors]
sigma = "fixed(1)"
"""


def as_csv(rows, **dialect) -> str:
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


class Page(html.parser.HTMLParser):
    def __init__(self, text: str):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, _):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


class OddLabels(ProgramTest):
    def setUp(self):
        super().setUp()
        rows = [(label, t, label, 2 * k) for k, label in enumerate(LABELS) for t in range(3)]
        self.write("data.csv", as_csv([("id", "t", "g", "y"), *rows]))
        self.names = [f"beta[y,g={name}]" for name in LABELS.values()]
        priors = "".join(f"'{name}' = 'normal({-2 * k}, 1)'\n" for k, name in enumerate(self.names))
        self.write("model.toml", MODEL.format("0 + g") + priors)

    def test_each_has_its_own_prior_and_quantity(self):
        quantities = [f"2*{name}" for name in self.names]
        options = [word for text in quantities for word in ("--quantity", text)]
        rows = by_name(self.json("fit", "model.toml", *options)["parameters"])
        for k, name in enumerate(self.names):  # (3 * 2k - 2k) / (3 + 1)
            self.assertAlmostEqual(rows[name]["mean"], k, delta=0.01)
            self.assertAlmostEqual(rows[quantities[k]]["mean"], 2 * k, delta=0.02)

    def test_draws_read_back_under_their_names(self):
        self.tenon("fit", "model.toml", "--method", "mcmc", "--draws-csv", "draws.csv")
        self.assertLessEqual(set(self.names), set(by_name(self.json("diagnose", "draws.csv")["parameters"])))

    def test_a_page_shows_them_as_text(self):
        self.tenon("fit", "model.toml", "--html", "odd.html")
        page = Page(self.read("odd.html"))
        self.assertEqual(page.tags.count("script"), 1)  # its own
        for name in self.names:
            self.assertIn(name, page.text)

    def test_check_shows_them(self):
        shown = self.tenon("check", "model.toml").stdout
        for name in self.names:
            self.assertIn(name, shown)

    def test_no_cell_of_a_csv_is_a_spreadsheet_formula(self):
        self.tenon("fit", "model.toml", "--save", "odd.fit")
        predict = ("predict", "odd.fit", "--data", "y=data.csv", "--times", "3")
        self.assertEqual({row["subject"] for row in self.json(*predict)["predictions"]}, set(LABELS))
        self.tenon(*predict, "--csv", "predictions=predictions.csv")
        cells = {row["subject"] for row in csv.DictReader(io.StringIO(self.read("predictions.csv")))}
        self.assertEqual(len(cells), len(LABELS))
        self.assertEqual([cell for cell in cells if cell[0] in "=@"], [])

    def test_simulated_files_keep_them(self):
        self.tenon("fit", "model.toml", "--save", "odd.fit")
        self.tenon("simulate", "model.toml", "--from-fit", "odd.fit", "--out", "made")
        self.assertFalse(any(row[0][0] in "=@" for row in csv.reader(io.StringIO(self.read("made/data.csv")))))
        self.write("made/model.toml", self.read("model.toml"))
        self.assertLessEqual(set(self.names), set(by_name(self.json("fit", "made/model.toml")["parameters"])))


class SavedByPeople(ProgramTest):
    ROWS = [("id", "t", "ill", "y")] + [(f"s{i // 3}", i % 3 + 0.5, ["true", "false"][i // 3 % 2], i * 7 % 5 + 0.25)
                                        for i in range(12)]

    def setUp(self):
        super().setUp()
        self.write("data.csv", as_csv(self.ROWS))
        self.write("model.toml", MODEL.format("t + ill + (1 | id)"))

    def test_new_data_may_be_saved_in_any_way(self):
        self.tenon("fit", "model.toml", "--save", "y.fit")
        plain = as_csv(self.ROWS)
        forms = {
            "plain": plain,
            "spreadsheet": "\ufeffTitle;;\r\n\r\n" + plain.replace(",", ";").replace(".", ",") + ";;;\r\n",
            "tabs": as_csv([(*row[:2], "", *row[2:]) for row in self.ROWS], delimiter="\t"),
            "R": as_csv([(k or "", *row) for k, row in enumerate(self.ROWS)], quoting=csv.QUOTE_ALL)
            .replace("true", "TRUE").replace("false", "FALSE"),
        }
        results = {}
        for form, text in forms.items():
            self.write("new data.csv", text)
            results[form] = self.json("predict", "y.fit", "--data", "y=new data.csv", "--times", "4")["predictions"]
            self.assertEqual(results[form], results["plain"], form)

    def test_draws_may_have_empty_rows(self):
        self.tenon("fit", "model.toml", "--method", "mcmc", "--draws", "50", "--draws-csv", "draws.csv")
        self.write("saved.csv", self.read("draws.csv") + ",,,\n\n,,,,,,\n")
        self.assertEqual(*(self.json("diagnose", name)["parameters"] for name in ("draws.csv", "saved.csv")))

    def test_a_model_file_from_a_word_processor(self):
        model = self.read("model.toml")
        self.write("model.toml", "\ufeff# modèle" + model.replace("\n", "\r\n"))
        self.tenon("check", "model.toml")
        for plain, typeset in (('"id"', "“id”"), ("subject =", "subject\xa0=")):
            self.write("model.toml", model.replace(plain, typeset))
            self.refused("line 2: outside straight quotes", "check", "model.toml")

    def test_a_stray_quotation_mark_does_not_shift_columns(self):
        self.write("data.csv", 'id,note,ill,t,y,z\na,"high" dose,"no",1,2,3\n')
        self.refused("line 2: a quotation mark", "check", "model.toml")

    def test_a_key_and_a_formula_must_spell_their_column_alike(self):
        for key in ('"id"', '"t"'):
            self.write("model.toml", MODEL.format("t + (1 | id)").replace(key, key.upper()))
            self.refused("Spell them alike", "check", "model.toml")

    def test_columns_that_differ_only_in_case_are_distinct(self):
        self.write("data.csv", as_csv([(*row, k // 4 if k else "T") for k, row in enumerate(self.ROWS)]))
        self.write("model.toml", MODEL.format("t + T"))
        self.assertIn("beta[y,T]", self.tenon("check", "model.toml").stdout)

    def test_a_full_stop_does_not_make_another_level(self):
        self.write("data.csv", "id,t,ill,y\na,0,no,1\nb,0,yes,2\nc,0,yes.,3\n")
        self.write("model.toml", MODEL.format("I(ill == 'yes')"))
        self.refused('"yes" and "yes."', "check", "model.toml")


class ExactFits(ProgramTest):
    def model(self, family, formula, y, more="", rows=24):
        self.write("data.csv", as_csv([("id", "t", "y", "dead"), *((k // 4, k % 4, y(k), k % 3 > 0) for k in range(rows))]))
        self.write("model.toml", f'[[outcome]]\nname = "y"\ndata = "data.csv"\nformula = "{formula}"\nfamily = "{family}"\n{more}')

    def test_a_constant_response_is_bad_input(self):
        spreads = {"gaussian": "sigma", "student": "sigma", "lognormal": "sigma", "gamma": "shape", "beta": "precision"}
        for family, name in spreads.items():
            self.model(family, "y ~ t + (1 | id)", lambda k: 0.3)
            message = f'data.csv, column "y": y is 0.3 in every row, which leaves no spread to estimate {name}[y]'
            self.refused(message, "fit", "model.toml")
            self.model(family, "y ~ t + (1 | id)", lambda k: 0.3, f'[priors]\n"{name}[y]" = "fixed(2)"')
            self.tenon("fit", "model.toml")

    def test_so_are_other_exact_fits(self):
        for fragment, *model in [
            ("the terms fit y exactly", "gaussian", "y ~ t", lambda k: 1 + k % 4 / 10),
            ("the terms fit y exactly", "gamma", "y ~ t + (1 | id)", lambda k: 1 + k // 4),
            ("3 in every row where it is not 0", "lognormal", "y ~ t", lambda k: k % 5 and 3, 'hurdle = "~ 1"'),
            ("beta[y.sigma,Intercept]", "gaussian", "y ~ t", lambda k: 0, 'sigma = "~ t"'),
            ("sigma[y]", "gaussian", "y ~ t", lambda k: 3, '[priors]\nsigma = "half_normal(1)"'),
            ("every event is at time 3", "loglogistic", "Surv(y, dead) ~ t", lambda k: 3 if k % 3 else 2),
        ]:
            self.model(*model)
            self.refused(fragment, "check", "model.toml")

    def test_those_with_a_posterior_are_fitted(self):
        for model in [
            ("poisson", "y ~ t", lambda k: 3),
            ("gaussian", "y ~ t", lambda k: 3 + 1e-6 * (k % 5)),
            ("gaussian", "y ~ 1", lambda k: k % 5 and 3, "censor_below = 1"),
            ("gaussian", "y ~ t", lambda k: 3, '[priors]\nsigma2 = "inv_gamma(2, 2)"'),
            ("gaussian", "y ~ 1", lambda k: 3, '[priors]\nbeta = "fixed(0)"'),
            ("lognormal", "Surv(y, dead) ~ t", lambda k: 3 if k % 3 else 4),
        ]:
            self.model(*model)
            self.tenon("fit", "model.toml")

    def test_a_constant_marker_is_refused_or_pointed_out(self):
        self.write("ends.csv", as_csv([("id", "end", "died"), *((k, 5 + k, k % 2) for k in range(6))]))
        event = '[[outcome]]\nname = "e"\ndata = "ends.csv"\nformula = "Surv(end, died) ~ value(y)"\nfamily = "weibull"'
        for family, status, fragment in [("gaussian", 2, "3 in every row"), ("poisson", 0, "the same in every row")]:
            self.model(family, "y ~ t + (1 | id)", lambda k: 3, event)
            self.write("model.toml", 'subject = "id"\ntime = "t"\n' + self.read("model.toml"))
            self.assertIn(fragment, self.tenon("check", "model.toml", status=status).stderr)

    def test_as_many_coefficients_as_rows_get_a_warning(self):
        self.model("gaussian", "y ~ t", lambda k: k, rows=2)
        self.assertIn("sigma rests on its prior", self.tenon("check", "model.toml").stderr)


class Accents(ProgramTest):
    MODEL = """
subject = "élève"
time = "t"
[[outcome]]
name = "é"
data = "données.csv"
formula = "y ~ t + café + I(t * (café == 'thé')) + (1 | élève)"
family = "gaussian"
[levels]
"café" = ["thé", "crème"]
[priors]
"beta[é,café=crème]" = "normal(0, 1)"
"""
    ROWS = [(f"Zoé {k // 4}", k % 4, ["thé", "crème"][k // 4 % 2], k * 7 % 5) for k in range(24)]

    def results(self, model: str, data: list[str], options: str) -> list:
        """Each argument is a normal form; the rows of the data take turns."""
        spell = unicodedata.normalize
        lines = as_csv([("élève", "t", "café", "y"), *self.ROWS]).splitlines(keepends=True)
        file, saved = spell(model, "données.csv"), spell(options, "é.fit")
        self.write(file, "".join(spell(data[k % len(data)], line) for k, line in enumerate(lines)))
        self.write("model.toml", spell(model, self.MODEL))
        fit = self.json("fit", "model.toml", "--quantity", spell(options, "2 * beta[é,café=crème]"), "--save", saved)
        subject = ["--data", spell(options, "é=") + file, "--subject", spell(options, "Zoé 1"), "--times", "4"]
        predictions = self.json("predict", saved, *subject)["predictions"]
        for name in (file, saved):
            (self.folder / name).unlink()
        return [fit["parameters"], predictions]

    def test_either_way_of_typing_them_gives_the_same_results(self):
        expected = self.results("NFC", ["NFC"], "NFC")
        self.assertEqual(self.results("NFC", ["NFD", "NFC"], "NFD"), expected)
        self.assertEqual(self.results("NFD", ["NFC"], "NFC"), expected)

    def test_a_key_typed_both_ways_is_given_twice(self):
        self.write("model.toml", self.MODEL.replace("[priors]", '"cafe\u0301" = ["a"]\n[priors]'))
        self.refused("given twice", "check", "model.toml")


if __name__ == "__main__":
    unittest.main()
