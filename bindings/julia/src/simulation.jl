"""
    Simulator(model_path, [study_path]; tables, fit, options...)
    parse(Simulator, model_text, [study_text]; tables, fit, options...)

A model and a study, ready to draw data from; with no study, for the model's own subjects. Give
`fit` if the true parameters are drawn from it.
"""
@handle Simulator tenon_simulator_free

"""
    Design(path; tables, fit, options...)
    parse(Design, text; tables, fit, options...)

A trial design, checked and ready to `run`. `tables` and `fit` are as for a [`Simulator`](@ref).
"""
@handle Design tenon_design_free

const OptionalText = Union{AbstractString,Nothing}
const OptionalFit = Union{Fit,Nothing}

function Simulator(
    model::AbstractString, study::OptionalText = nothing;
    tables = (;), fit::OptionalFit = nothing, keywords...,
)
    with_tables(tables, keywords) do given, options
        @create Simulator tenon_simulator_read(
            model::Cstring, or_null(study)::Cstring, given::Ptr{Raw}, length(given)::Int64,
            or_null(fit)::Raw, options::Raw)
    end
end

function Base.parse(
    ::Type{Simulator}, model::AbstractString, study::OptionalText = nothing;
    tables = (;), fit::OptionalFit = nothing, keywords...,
)
    with_tables(tables, keywords) do given, options
        @create Simulator tenon_simulator_parse(
            model::Cstring, or_null(study)::Cstring, given::Ptr{Raw}, length(given)::Int64,
            or_null(fit)::Raw, options::Raw)
    end
end

"""
Draws the data set of `seed`. The report's part `"data[NAME]"` is the table `NAME`, ready to be
fitted. The tables are also written into `directory`, if one is given.
"""
function simulate(simulator::Simulator; directory::OptionalText = nothing, keywords...)
    with_options(keywords) do options
        @create Report tenon_simulator_run(
            simulator::Raw, options::Raw, or_null(directory)::Cstring)
    end
end

function Design(path::AbstractString; tables = (;), fit::OptionalFit = nothing, keywords...)
    with_tables(tables, keywords) do given, options
        @create Design tenon_design_read(
            path::Cstring, given::Ptr{Raw}, length(given)::Int64, or_null(fit)::Raw, options::Raw)
    end
end

function Base.parse(
    ::Type{Design}, text::AbstractString; tables = (;), fit::OptionalFit = nothing, keywords...,
)
    with_tables(tables, keywords) do given, options
        @create Design tenon_design_parse(
            text::Cstring, given::Ptr{Raw}, length(given)::Int64, or_null(fit)::Raw, options::Raw)
    end
end

"Simulates and analyses all of a design's trials, and reports error rates, power and sample sizes."
Base.run(design::Design; keywords...) = with_options(keywords) do options
    @create Report tenon_design_run(design::Raw, options::Raw)
end

"Runs part `shard` of `shards`, counted from 1, and writes its trials to a file."
function run_shard(design::Design, shard::Integer, shards::Integer, path; keywords...)
    with_options(keywords) do options
        @checked tenon_design_shard(
            design::Raw, shard::Int64, shards::Int64, options::Raw, path::Cstring)
    end
end

"Gives exactly the report of `run(design)` from the files of all its shards, in any order."
merge_shards(design::Design, paths::List; keywords...) = with_options(keywords) do options
    files = String[path for path in paths]
    @create Report tenon_design_merge(
        design::Raw, files::Ptr{Cstring}, length(files)::Int64, options::Raw)
end
