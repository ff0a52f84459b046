const Raw = Ptr{Cvoid}

# In the order of their numbers in tenon.h, from 1.
const STATUSES = (
    :invalid_argument, :invalid_model, :invalid_data, :file_error, :limit, :mismatch, :numerical,
    :cancelled, :out_of_memory, :internal, :write_failed,
)

"""
A failed call. `status` is a symbol such as `:invalid_data`, and `message` says what is wrong,
where, and how to mend it. `table`, `row`, `column`, `key` (of the model file) and `position` (in
that key's formula) are `nothing` where they do not apply.
"""
struct TenonError <: Exception
    status::Symbol
    message::String
    table::Union{String,Nothing}
    row::Union{Int,Nothing}
    column::Union{String,Nothing}
    key::Union{String,Nothing}
    position::Union{Int,Nothing}
end

Base.showerror(io::IO, error::TenonError) = print(io, "TenonError: ", error.message)

function take_error(error::Raw)
    place(field) =
        unsafe_string(@ccall libtenon.tenon_error_place(error::Raw, field::Cstring)::Cstring)
    text(field) = isempty(place(field)) ? nothing : place(field)
    number(field) = tryparse(Int, place(field))
    status = @ccall libtenon.tenon_error_status(error::Raw)::Int32
    message = unsafe_string(@ccall libtenon.tenon_error_message(error::Raw)::Cstring)
    taken = TenonError(
        get(STATUSES, status, :internal), message,
        text("table"), number("row"), text("column"), text("key"), number("position"),
    )
    @ccall libtenon.tenon_error_free(error::Raw)::Cvoid
    return taken
end

"Calls a function whose last argument, left out here, receives an error; and throws that error."
macro checked(call)
    name, arguments... = call.args
    error = gensym(:error)
    typed = :(libtenon.$name($(arguments...), $error::Ref{Raw})::Int32)
    # Other threads may then collect garbage while a long call runs.
    foreign = VERSION >= v"1.12" ? :(@ccall gc_safe = true $typed) : :(@ccall $typed)
    return esc(:(let $error = Ref{Raw}()
        $foreign == 0 || throw(take_error($error[]))
        nothing
    end))
end

"Calls a function whose last two arguments receive a new handle of `type` and an error."
macro create(type, call)
    made = gensym(:made)
    return esc(:(let $made = Ref{Raw}()
        @checked $(call.args[1])($(call.args[2:end]...), $made::Ref{Raw})
        $type($made[])
    end))
end
