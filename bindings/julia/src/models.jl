"""
    Model(path, [tables])
    parse(Model, text, [tables])

One posterior: data, likelihood and priors. Each outcome's `data` names one of `tables`, as in
`(; visits, patients)`, or with no tables is a CSV file.
"""
@handle Model tenon_model_free

Model(path::AbstractString, tables = (;)) = with_tables(tables) do given
    @create Model tenon_model_read(path::Cstring, given::Ptr{Raw}, length(given)::Int64)
end

Base.parse(::Type{Model}, text::AbstractString, tables = (;)) = with_tables(tables) do given
    @create Model tenon_model_parse(text::Cstring, given::Ptr{Raw}, length(given)::Int64)
end

"Builds `model` again on other tables, with the same levels, bases, cuts and priors."
rebuild(model::Model, tables) = with_tables(tables) do given
    @create Model tenon_model_rebuild(model::Raw, given::Ptr{Raw}, length(given)::Int64)
end

"""
    report(model_or_fit_or_comparison; options...)

What a model read and how; a fit's summaries, draws and figures; or two fits side by side.
"""
report(model::Model; keywords...) = with_options(keywords) do options
    @create Report tenon_model_report(model::Raw, options::Raw)
end
