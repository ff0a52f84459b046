"A posterior, by either engine or from another program. `read(path, Fit)` loads a saved one."
@handle Fit tenon_fit_free

"Two fits of one posterior."
@handle Comparison tenon_comparison_free

"Fits `model` by `method = :inla`, the default, or `:mcmc`."
fit(model::Model; keywords...) = with_options(keywords) do options
    @create Fit tenon_fit_new(model::Raw, options::Raw)
end

"Carries an MCMC fit's chains on for `draws` more, in a new fit."
extend(fit::Fit; keywords...) = with_options(keywords) do options
    @create Fit tenon_fit_extend(fit::Raw, options::Raw)
end

"Makes a fit of another program's output: `tables` of draws, or one of summaries."
import_fit(tables; keywords...) = with_tables(tables, keywords) do given, options
    @create Fit tenon_fit_import(given::Ptr{Raw}, length(given)::Int64, options::Raw)
end

"Saves a fit, without its data unless `keep_data = true`."
Base.write(path::AbstractString, fit::Fit; keywords...) = with_options(keywords) do options
    @checked tenon_fit_write(fit::Raw, options::Raw, path::Cstring)
end

Base.read(path::AbstractString, ::Type{Fit}; keywords...) = with_options(keywords) do options
    @create Fit tenon_fit_read(path::Cstring, options::Raw)
end

"The bytes that `write` would save."
encode(fit::Fit; keywords...) = with_options(keywords) do options
    size = Ref{Int64}()
    @checked tenon_fit_encode(fit::Raw, options::Raw, C_NULL::Raw, 0::Int64, size::Ref{Int64})
    bytes = Vector{UInt8}(undef, size[])
    @checked tenon_fit_encode(fit::Raw, options::Raw, bytes::Raw, size[]::Int64, size::Ref{Int64})
    bytes
end

"Loads a fit from the bytes that [`encode`](@ref) gave."
decode(bytes::AbstractVector{UInt8}; keywords...) = with_options(keywords) do options
    dense = convert(Vector{UInt8}, bytes)
    @create Fit tenon_fit_decode(dense::Raw, length(dense)::Int64, options::Raw)
end

"""
    marginal(fit, quantity, kind, points)

The `:density`, `:cdf` or `:quantile` of a parameter or an expression, at a point or an array.
"""
function marginal(fit::Fit, quantity::AbstractString, kind::Name, points::AbstractArray{<:Real})
    at = collect(Float64, points)
    values = similar(at)
    @checked tenon_fit_marginal(
        fit::Raw, quantity::Cstring, kind::Cstring, at::Ptr{Float64}, length(at)::Int64,
        values::Ptr{Float64})
    return values
end

marginal(fit::Fit, quantity::AbstractString, kind::Name, point::Real) =
    only(marginal(fit, quantity, kind, [point]))

"Compares two fits of one posterior. Differences are `fit` minus `reference`."
compare(fit::Fit, reference::Fit; keywords...) = with_options(keywords) do options
    @create Comparison tenon_comparison_new(fit::Raw, reference::Raw, options::Raw)
end

report(fit::Fit; keywords...) = with_options(keywords) do options
    @create Report tenon_fit_report(fit::Raw, options::Raw)
end

report(comparison::Comparison; keywords...) = with_options(keywords) do options
    @create Report tenon_comparison_report(comparison::Raw, options::Raw)
end

"Checks a fit's `:chains`, `:seeds`, `:priors` or `:predictive` distribution."
check(fit::Fit, kind::Name; keywords...) = with_options(keywords) do options
    @create Report tenon_fit_check(fit::Raw, kind::Cstring, options::Raw)
end

"""
Trajectories, survival and incidence of the subjects in `tables`, each named after an outcome or
its `data`; with none, of those that were fitted.
"""
predict(fit::Fit, tables = (;); keywords...) = with_tables(tables, keywords) do given, options
    @create Report tenon_fit_predict(fit::Raw, given::Ptr{Raw}, length(given)::Int64, options::Raw)
end

"AUC, Brier score and calibration of the predictions made at `from` for `horizon`."
score(fit::Fit, tables = (;); keywords...) = with_tables(tables, keywords) do given, options
    @create Report tenon_fit_score(fit::Raw, given::Ptr{Raw}, length(given)::Int64, options::Raw)
end

"Model criteria of named fits of the same data, as in `rank_fits((; linear, spline))`."
rank_fits(fits; keywords...) = with_options(keywords) do options
    names = String[string(name) for name in keys(fits)]
    with_pointers(collect(Fit, values(fits))) do given
        @create Report tenon_fit_rank(
            given::Ptr{Raw}, names::Ptr{Cstring}, length(given)::Int64, options::Raw)
    end
end

const Reported = Union{Model,Fit,Comparison}

Base.getindex(handle::Reported, part::Name) = closing(whole -> whole[part], report(handle))

Base.show(io::IO, mime::MIME"text/plain", handle::Reported) =
    isopen(handle) ? closing(whole -> show(io, mime, whole), report(handle)) : show(io, handle)
