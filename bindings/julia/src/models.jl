"""
    Model(path, [tables]; options...)
    parse(Model, text, [tables]; options...)

One posterior: data, likelihood and priors. Each outcome's `data` names one of `tables`, as in
`(; visits, patients)`, or with no tables is a CSV file.
"""
@handle Model tenon_model_free

Model(path::AbstractString, tables = (;); keywords...) = with_tables(tables) do given
    with_options(keywords) do options
        @create Model tenon_model_read(
            path::Cstring, given::Ptr{Raw}, length(given)::Int64, options::Raw)
    end
end

function Base.parse(::Type{Model}, text::AbstractString, tables = (;); keywords...)
    with_tables(tables) do given
        with_options(keywords) do options
            @create Model tenon_model_parse(
                text::Cstring, given::Ptr{Raw}, length(given)::Int64, options::Raw)
        end
    end
end

"Builds `model` again on other tables, with the same levels, bases, cuts and priors."
rebuild(model::Model, tables; keywords...) = with_tables(tables) do given
    with_options(keywords) do options
        @create Model tenon_model_rebuild(
            model::Raw, given::Ptr{Raw}, length(given)::Int64, options::Raw)
    end
end

"""
    report(model_or_fit_or_comparison; options...)

What a model read and how; a fit's summaries, draws and figures; or two fits side by side.
"""
report(model::Model; keywords...) = with_options(keywords) do options
    @create Report tenon_model_report(model::Raw, options::Raw)
end
