# Runs in a copy of tests/data/bindings, which TENON_TEST_FOLDER names.
using LinearAlgebra, SparseArrays, Tenon, Test

cd(ENV["TENON_TEST_FOLDER"])

const MEAN = "beta[y,Intercept]"
const MCMC = (method = :mcmc, chains = 2, draws = 100)

data(y) = Dict("mean.csv" => (; y))
mean_of(fit) = first(fit["parameters"].mean)
thrown(call) = try call() catch error; error end

model = parse(Model, read("mean.toml", String), data([1, 2, missing, 3, 4]))
inla, sampled = fit(model), fit(model; MCMC...)

@testset "the package" begin
    @test Tenon.version() == pkgversion(Tenon)
    @test isempty(detect_ambiguities(Tenon))
    @test isempty(detect_unbound_args(Tenon))
    @test all(name -> haskey(Docs.meta(Tenon), Docs.Binding(Tenon, name)), names(Tenon))
end

@testset "columns come back" begin
    function round_trip(values)
        table = only(Tenon.push_table!(Tenon.Table[], "t", (; values)))
        return Tenon.columns(table).values
    end
    @test isequal(round_trip([1.5, missing, NaN, nothing]), [1.5, missing, missing, missing])
    @test isequal(round_trip(["é", missing, "b"]), ["é", missing, "b"])
    @test round_trip(view([true, false, true], 1:2)) == [1, 0]
    @test round_trip([:a, :b]) == round_trip(split("a b")) == ["a", "b"]
    @test round_trip(Any[1, 2.5]) == [1, 2.5]
    @test round_trip([2^53, 2^53 + 1]) == ["9007199254740992", "9007199254740993"]
    @test_throws ArgumentError round_trip(["a\0b"])
    @test_throws "not a table" Model("mean.toml", (y = [1, 2],))
end

@testset "a fit matches the closed form" begin
    @test mean_of(inla) ≈ 2 atol = 1e-3
    @test marginal(inla, MEAN, :density, 2) ≈ sqrt(2.5 / π) atol = 1e-3
    @test marginal(inla, MEAN, :quantile, [0.5, 0.975]) ≈ [2, 2 + 1.959964 / √5] atol = 1e-3
    @test mean_of(fit(rebuild(model, data(2:2:6)))) ≈ 3 atol = 1e-3
    summary = report(inla; quantiles = [0.1, 0.9], quantity = ["2 * $MEAN", "3 * $MEAN"])
    @test summary[:parameters].mean[end-1:end] ≈ [4, 6] atol = 1e-2
    @test haskey(summary["parameters"], :q90) && haskey(summary, :priors)
end

@testset "errors have a status and a place" begin
    error = thrown(() -> Model("mean.toml", data(["1", "2", "12 mg"])))
    @test (error.status, error.row, error.column) == (:invalid_data, 3, "y")
    @test contains(sprint(showerror, error), "12 mg")
    @test thrown(() -> Model("absent.toml")).status == :file_error
    @test_throws "method" fit(model; metod = :mcmc)
end

@testset "handles show, close and are collected" begin
    @test contains(repr("text/plain", inla), MEAN)
    closed = fit(model)
    close(closed)
    close(closed)
    @test contains(repr("text/plain", closed), "closed")
    @test_throws ArgumentError report(closed)
    orphan = deepcopy(fit(Model("mean.toml")))
    GC.gc()
    @test mean_of(orphan) ≈ 2 atol = 1e-3
end

@testset "progress is told, cancels, throws and yields" begin
    fractions = Float64[]
    fit(model; MCMC..., progress = (_, fraction) -> push!(fractions, fraction))
    @test !isempty(fractions) && all(0 .<= fractions .<= 1)
    @test thrown(() -> fit(model; MCMC..., progress = (_, _) -> false)).status == :cancelled
    @test_throws DivideError fit(model; MCMC..., progress = (_, _) -> throw(DivideError()))
    tasks = [Threads.@spawn fit(model; MCMC..., progress = (_, _) -> yield()) for _ in 1:6]
    @test all(task -> mean_of(fetch(task)) == mean_of(sampled), tasks)
end

@testset "fits are saved, extended and imported" begin
    write("saved.fit", sampled)
    @test mean_of(read("saved.fit", Fit)) == mean_of(decode(encode(sampled))) == mean_of(sampled)
    draws = extend(sampled; draws = 1e2)["draws"]
    @test mean_of(import_fit((; draws))) ≈ sum(draws[Symbol(MEAN)]) / 400
end

@testset "fits are compared, checked and ranked" begin
    compared = report(compare(inla, sampled))
    @test first(compared["parameters"].difference) ≈ mean_of(inla) - mean_of(sampled)
    write("compared.csv", compared, "parameters"; format = :csv)
    @test read("compared.csv", String) == render(compared, "parameters"; format = :csv)
    @test haskey(check(sampled, :priors; prior = "beta = normal(0, 2)"), "parameters")
    @test contains(render(rank_fits((; inla, sampled)), "criteria"), "sampled")
    @test model["outcomes"] isa NamedTuple
end

@testset "fits predict and score" begin
    events = fit(Model("events.toml"))
    predicted = predict(events, (death = "events.csv",); from = 0.25, times = 1:2, subject = [3, 4])
    @test predicted["predictions"].time == [1, 2, 1, 2]
    @test haskey(score(events; from = 0.25, horizon = 2.5), "scores")
end

@testset "simulators draw data" begin
    drawn(simulator; keywords...) = simulate(simulator; keywords...)["data[mean.csv]"].y
    values = drawn(parse(Simulator, read("mean.toml", String), read("study.toml", String)))
    @test values == drawn(Simulator("mean.toml", "study.toml"); directory = "drawn")
    @test length(values) == countlines("drawn/mean.csv") - 1 == 7
    @test length(drawn(Simulator("mean.toml"; fit = fit(Model("mean.toml"))))) == 4
end

@testset "shards merge into the whole design" begin
    design = Design("design.toml")
    foreach(shard -> run_shard(design, shard, 2, "shard$shard"), 1:2)
    whole = run(parse(Design, read("design.toml", String)))
    @test isequal(merge_shards(design, ["shard2", "shard1"])["estimates"], whole["estimates"])
end

# Julia brings a CHOLMOD of its own, whose symbols have the same names as those that tenon uses.
@testset "SparseArrays works in the same process" begin
    matrix = spdiagm(-1 => fill(-1.0, 99), 0 => fill(4.0, 100), 1 => fill(-1.0, 99))
    solves() = cholesky(matrix) \ (matrix * ones(100)) ≈ ones(100)
    @test solves()
    # In a balanced crossed design the intercept is the mean, and its effects need a sparse factor.
    a, b = repeat(1:60; inner = 50), repeat(1:50; outer = 60)
    y = sin.(a) .+ cos.(b) .+ sin.((1:3000) .^ 2)
    text = """
        outcome = [{name = 'y', data = 't', formula = 'y ~ (1 | a) + (1 | b)', family = 'gaussian'}]
        priors.beta = 'normal(0, 100)'
        """
    @test mean_of(fit(parse(Model, text, (t = (; y, a, b),)))) ≈ sum(y) / 3000 atol = 0.01
    @test solves()
end
