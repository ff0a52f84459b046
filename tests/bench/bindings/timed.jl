# Julia's part in overhead.py.
using Tenon

seconds() = (@ccall clock()::Clong) / 1e6

function load(path)
    words = split(read(path, String))
    cells = reshape(words[6:end], 4, :)
    columns = [[parse.(Float64, cells[k, :]) for k in 1:3]; [String.(cells[4, :])]]
    return NamedTuple(Symbol.(words[2:5]) .=> columns)
end

# Model hands the tables over by itself, so that stage is timed apart.
function run_once(tables)
    start = seconds()
    handing = Tenon.with_tables(_ -> seconds(), tables) - start
    start = seconds()
    model = Model("model.toml", tables; threads = 1)
    fitted = fit(model; threads = 1)
    summary = report(fitted; threads = 1)
    summary["parameters"].mean
    println(handing, " ", seconds() - start)
    foreach(close, (summary, fitted, model))
end

tables = Dict(path => load(path) for path in ARGS[2:end])
GC.gc()
foreach(_ -> run_once(tables), 1:parse(Int, ARGS[1]))
