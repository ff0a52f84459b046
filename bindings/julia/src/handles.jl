"Owns one handle of the C library, until the garbage collector or `close` frees it."
abstract type Handle end

"Declares a kind of handle, with the C function that frees it."
macro handle(type, release)
    return esc(quote
        Base.@__doc__ mutable struct $type <: Handle
            raw::Raw
            $type(raw::Raw) = finalizer(close, new(raw))
        end
        free(handle::$type) = @ccall libtenon.$release(handle.raw::Raw)::Cvoid
    end)
end

"Frees the handle now. No other task may be using it."
function Base.close(handle::Handle)
    free(handle)
    handle.raw = C_NULL
    return nothing
end

Base.isopen(handle::Handle) = handle.raw != C_NULL
Base.show(io::IO, handle::Handle) = print(io, typeof(handle), isopen(handle) ? "(…)" : "(closed)")

# A second owner of the pointer would outlive it; and what a handle holds never changes.
Base.deepcopy_internal(handle::Handle, ::IdDict) = handle

# Passing the handle itself to a call keeps it from being finalized until the call returns.
function Base.unsafe_convert(::Type{Raw}, handle::Handle)
    isopen(handle) || throw(ArgumentError("this $(nameof(typeof(handle))) has been closed"))
    return handle.raw
end

"Gives `use` the pointers of `handles`, which stay alive until it returns."
with_pointers(use, handles) =
    GC.@preserve handles use(Raw[Base.unsafe_convert(Raw, handle) for handle in handles])

"Gives `use` a handle that is closed when it returns."
function closing(use, handle::Handle)
    try
        return use(handle)
    finally
        close(handle)
    end
end

or_null(value) = something(value, C_NULL)
