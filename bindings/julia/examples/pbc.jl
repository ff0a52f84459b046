# Fits a joint model to the PBC trial from columns in memory, by both engines, and compares them.
# Usage: julia pbc.jl FOLDER, where FOLDER holds visits.csv and patients.csv.
using Tenon

const MODEL = """
subject = "id"
time = "time"
[[outcome]]
name = "bili"
data = "visits"
formula = "log(bili) ~ time + (1 + time | id)"
family = "gaussian"
[[outcome]]
name = "death"
data = "patients"
formula = "Surv(years, status == 'dead') ~ drug + value(bili)"
family = "weibull"
"""

rows(file) = split.(readlines(joinpath(only(ARGS), file))[2:end], ',')
numbers(rows, position) = [parse(Float64, row[position]) for row in rows]

v, p = rows("visits.csv"), rows("patients.csv")
visits = (id = numbers(v, 1), time = numbers(v, 2), bili = numbers(v, 4))
patients =
    (id = numbers(p, 1), years = numbers(p, 2), status = getindex.(p, 3), drug = numbers(p, 4))

model = parse(Model, MODEL, (; visits, patients))
comparison = compare(fit(model), fit(model; method = :mcmc))
print(render(report(comparison), "parameters"))
