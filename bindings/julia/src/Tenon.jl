"""
Bayesian longitudinal, survival, joint and basket-trial models, by INLA and by MCMC.

    model = Model("model.toml", (; visits, patients))
    compare(fit(model), fit(model; method = :mcmc))

Tables are named tuples of columns, and options are keywords. `progress = (stage, fraction) -> ...`
follows any long call, and cancels it by returning `false`.
"""
module Tenon

export Comparison, Design, Fit, Model, Report, Simulator, TenonError
export check, compare, decode, encode, extend, fit, import_fit, marginal, merge_shards, predict
export rank_fits, rebuild, render, report, run_shard, score, simulate

"The C library: the path in the environment's `TENON_LIBRARY`, or else the one the loader finds."
libtenon::String = ""

function __init__()
    global libtenon = get(ENV, "TENON_LIBRARY", "libtenon.so.1")
end

"The version of the C library."
version() = VersionNumber(unsafe_string(@ccall libtenon.tenon_version()::Cstring))

include("errors.jl")
include("handles.jl")
include("options.jl")
include("tables.jl")
include("reports.jl")
include("models.jl")
include("fits.jl")
include("simulation.jl")

end
