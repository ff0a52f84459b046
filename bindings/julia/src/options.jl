@handle Options tenon_options_free

# These keys collect labels, which may be numbers. Elsewhere, several numbers are one value.
const LABEL_KEYS = (:subject, :level)

const List = Union{AbstractVector,Tuple}

option_text(value) = string(value)
option_text(value::AbstractFloat) =
    isinteger(value) && abs(value) <= 2.0^53 ? string(Int64(value)) : string(Float64(value))
option_text(value::Pair) = "$(option_text(value.first))=$(option_text(value.second))"

set!(::Options, ::Symbol, ::Nothing) = nothing

function set!(options::Options, key::Symbol, value)
    text = option_text(value)
    @checked tenon_options_set(options::Raw, key::Cstring, text::Cstring)
end

function set!(options::Options, key::Symbol, values::List)
    if !isempty(values) && all(value -> value isa Real, values) && key ∉ LABEL_KEYS
        return set!(options, key, join(map(option_text, values), ','))
    end
    foreach(value -> set!(options, key, value), values)
end

"A progress function, and what it threw, which must wait until C has returned."
mutable struct Listener
    const progress::Any
    thrown::Union{Some,Nothing}
end

function tell(context::Raw, stage::Cstring, fraction::Float64)::Int32
    listener = unsafe_pointer_to_objref(context)::Listener
    isnothing(listener.thrown) || return 1
    try
        return reenable_sigint(() -> listener.progress(unsafe_string(stage), fraction)) === false
    catch thrown
        listener.thrown = Some(thrown)
        return 1
    end
end

const THREAD_LOCKS = Dict{Int,ReentrantLock}()
const THREAD_LOCKS_GUARD = ReentrantLock()

# A progress function may yield, by printing for one, while C holds state of its thread. So the
# task must not move to another thread, and no other such call may start on this one.
function on_this_thread(call)
    task = current_task()
    was_sticky, task.sticky = task.sticky, true
    try
        thread = @lock THREAD_LOCKS_GUARD get!(ReentrantLock, THREAD_LOCKS, Threads.threadid())
        return @lock thread disable_sigint(call)
    finally
        task.sticky = was_sticky
    end
end

function with_progress(call, options::Options, progress)
    listener = Listener(progress, nothing)
    callback = @cfunction(tell, Int32, (Raw, Cstring, Float64))
    context = pointer_from_objref(listener)
    @checked tenon_options_set_progress(options::Raw, callback::Raw, context::Raw)
    try
        return GC.@preserve listener on_this_thread(() -> call(options))
    finally
        isnothing(listener.thrown) || throw(something(listener.thrown))
    end
end

"Gives `call` the options that `keywords` describe."
function with_options(call, @nospecialize(keywords))
    closing(@create Options tenon_options_new()) do options
        for (key, value) in keywords
            key == :progress || set!(options, key, value)
        end
        progress = get(keywords, :progress, nothing)
        isnothing(progress) ? call(options) : with_progress(call, options, progress)
    end
end
