@handle Table tenon_table_free

const NUMBERS = 0

const Maybe{T} = Union{T,Missing}

function add!(table::Table, name::String, values::Vector{Float64})
    @checked tenon_table_add_numbers(
        table::Raw, name::Cstring, values::Ptr{Float64}, length(values)::Int64)
end

function add!(table::Table, name::String, values::Union{Vector{String},Vector{Maybe{String}}})
    GC.@preserve values begin
        cells = Cstring[ismissing(x) ? C_NULL : Base.unsafe_convert(Cstring, x) for x in values]
        @checked tenon_table_add_text(
            table::Raw, name::Cstring, cells::Ptr{Cstring}, length(cells)::Int64)
    end
end

function add!(table::Table, name::String, values::AbstractVector)
    if all(is_number, values)
        return add!(table, name, Float64[is_absent(x) ? NaN : x for x in values])
    end
    add!(table, name, Maybe{String}[is_absent(x) ? missing : string(x) for x in values])
end

add!(::Table, name::String, values) =
    throw(ArgumentError("the column $name is a $(typeof(values)), and should be a vector"))

# Integers too long for a Float64 go as text, so that different labels stay different.
is_number(value::Integer) = -2^53 <= value <= 2^53
is_number(value) = value isa Real || is_absent(value)
is_absent(value) = value isa Union{Missing,Nothing}

named_columns(columns::AbstractDict) = columns
named_columns(columns) = (name => getproperty(columns, name) for name in propertynames(columns))

function push_table!(tables::Vector{Table}, name::String, path::AbstractString)
    push!(tables, @create Table tenon_table_read(name::Cstring, path::Cstring))
end

function push_table!(tables::Vector{Table}, name::String, @nospecialize(columns))
    if columns isa AbstractArray
        throw(ArgumentError("$name is a column, not a table; give tables as (; name = columns)"))
    end
    push!(tables, @create Table tenon_table_new(name::Cstring))
    for (column, values) in named_columns(columns)
        add!(last(tables), string(column), values)
    end
    return tables
end

"Gives `call` the pointers of `given`: by name, each table's columns or the path of its CSV file."
function with_tables(call, @nospecialize(given))
    tables = Table[]
    try
        for (name, columns) in pairs(given)
            push_table!(tables, string(name), columns)
        end
        return with_pointers(call, tables)
    finally
        foreach(close, tables)
    end
end

with_tables(call, given, keywords) =
    with_options(options -> with_tables(tables -> call(tables, options), given), keywords)

function numbers(table::Table, name::String, rows::Int64)
    values = Vector{Float64}(undef, rows)
    @checked tenon_table_get_numbers(table::Raw, name::Cstring, values::Ptr{Float64}, rows::Int64)
    return any(isnan, values) ? replace(values, NaN => missing) : values
end

function strings(table::Table, name::String, rows::Int64)
    cells = Vector{Cstring}(undef, rows)
    @checked tenon_table_get_text(table::Raw, name::Cstring, cells::Ptr{Cstring}, rows::Int64)
    type = any(==(C_NULL), cells) ? Maybe{String} : String
    return GC.@preserve table type[cell == C_NULL ? missing : unsafe_string(cell) for cell in cells]
end

function column(table::Table, index::Int64, rows::Int64)
    text, type = Ref{Cstring}(), Ref{Int32}()
    @checked tenon_table_column(table::Raw, index::Int64, text::Ref{Cstring}, type::Ref{Int32})
    name = GC.@preserve table unsafe_string(text[])
    return Symbol(name) => (type[] == NUMBERS ? numbers : strings)(table, name, rows)
end

function columns(table::Table)
    rows, count = Ref{Int64}(), Ref{Int64}()
    @checked tenon_table_size(table::Raw, rows::Ref{Int64}, count::Ref{Int64})
    return NamedTuple(Pair{Symbol,Any}[column(table, index, rows[]) for index in 0:count[]-1])
end
