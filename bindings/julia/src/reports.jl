"""
Results, as named parts. `report["parameters"]` is one part as a named tuple of columns, in which
what is undefined is `missing`, and `keys(report)` lists the parts.
"""
@handle Report tenon_report_free

const Name = Union{AbstractString,Symbol}

Base.getindex(report::Report, part::Name) =
    closing(columns, @create Table tenon_report_table(report::Raw, part::Cstring))

Base.keys(report::Report) = first(report["contents"])
Base.haskey(report::Report, part::Name) = string(part) in keys(report)

"""
    render(report, [part]; format = :text)

One part, or the whole report, as `:text`, `:json` or `:html`; one part also as `:csv`, and one
figure as `:svg`.
"""
function render(report::Report, part::Union{Name,Nothing} = nothing; format::Name = :text)
    text = Ref{Cstring}()
    @checked tenon_report_render(
        report::Raw, or_null(part)::Cstring, format::Cstring, text::Ref{Cstring})
    return GC.@preserve report unsafe_string(text[])
end

"""
    write(path, report, [part]; format = :text)

Puts what [`render`](@ref) gives into a file, which is replaced whole or not at all.
"""
function Base.write(
    path::AbstractString, report::Report, part::Union{Name,Nothing} = nothing; format::Name = :text,
)
    @checked tenon_report_write(report::Raw, or_null(part)::Cstring, format::Cstring, path::Cstring)
end

Base.show(io::IO, ::MIME"text/plain", report::Report) =
    isopen(report) ? print(io, chomp(render(report))) : show(io, report)
