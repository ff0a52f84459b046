! Runs in a copy of tests/data/bindings. With an argument, it fails a call that has no `stat`.
module counting
  use, intrinsic :: iso_fortran_env, only: real64
  use tenon
  implicit none

  type, extends(tenon_progress) :: counter
    integer :: calls = 0
    logical :: cancels = .false.
  contains
    procedure :: update
  end type

contains

  subroutine update(self, stage, fraction, cancel)
    class(counter), intent(inout) :: self
    character(*), intent(in) :: stage
    real(real64), intent(in) :: fraction
    logical, intent(inout) :: cancel

    if (len(stage) > 0 .and. fraction >= 0 .and. fraction <= 1) self%calls = self%calls + 1
    cancel = self%cancels
  end subroutine
end module counting

program interface
  use, intrinsic :: ieee_arithmetic
  use, intrinsic :: iso_fortran_env, only: int8, int64, real64
  use counting
  use tenon
  implicit none

  character(*), parameter :: intercept = "beta[y,Intercept]"
  type(tenon_table) :: table
  type(tenon_model) :: model
  type(tenon_options) :: options
  type(tenon_fit) :: inla, sampled, other
  type(tenon_report) :: report
  real(real64), allocatable :: values(:)
  character(:), allocatable, save :: text, labels(:)
  integer :: stat

  if (command_argument_count() > 0) call model%read("absent.toml")
  call expect(index(tenon_library_version(), "1.") == 1, "version")
  call columns_come_back()
  call a_fit_matches_the_closed_form()
  call errors_have_a_status_and_a_place()
  call progress_is_told_and_cancels()
  call fits_are_saved_extended_and_imported()
  call fits_are_compared_checked_and_ranked()
  call fits_predict_and_score()
  call simulators_draw_data()
  call shards_merge_into_the_whole_design()
  call model%free()
  call model%free()
  call model%fit(inla, stat=stat)
  call expect(stat == TENON_INVALID_ARGUMENT, "a freed model is refused")

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (.not. holds) error stop "failed: "//what
  end subroutine

  subroutine expect_near(value, expected, what)
    real(real64), intent(in) :: value, expected
    character(*), intent(in) :: what

    call expect(abs(value - expected) < 1d-3, what)
  end subroutine

  function file(name) result(contents)
    character(*), intent(in) :: name
    character(:), allocatable :: contents
    integer :: unit, length

    open (newunit=unit, file=name, access="stream", action="read")
    inquire (unit, size=length)
    allocate (character(length) :: contents)
    read (unit) contents
    close (unit)
  end function

  real(real64) function mean_of(fit)
    type(tenon_fit), intent(in) :: fit
    type(tenon_report) :: summary
    type(tenon_table) :: parameters
    real(real64), allocatable :: means(:)

    call fit%report(summary)
    call summary%table("parameters", parameters)
    call parameters%get("mean", means)
    mean_of = means(1)
    call summary%free()
    call parameters%free()
  end function

  integer function rows_of(part) result(rows)
    character(*), intent(in) :: part

    call report%table(part, table)
    call table%shape(rows)
  end function

  subroutine columns_come_back()
    real(real64) :: matrix(2, 3)
    integer :: rows, columns
    logical :: is_text

    matrix = reshape([1, 2, 3, 4, 5, 6], [2, 3])
    call table%create("t")
    call table%add("strided", matrix(2, :))
    call table%add("arm   ", [character(8) :: "é", "", "long one"])
    call table%add("flag", [.true., .false., .true.])
    call table%add("id", 2_int64**53 + [0, 1, 2])
    call table%shape(rows, columns)
    call table%column(2, text, is_text)
    call expect(rows == 3 .and. columns == 4 .and. len(text) == 3 .and. is_text, "headings")
    call table%column(5, text, stat=stat)
    call expect(stat == TENON_INVALID_ARGUMENT, "a column past the last")
    call table%get("strided", values)
    call expect(all(nint(values) == [2, 4, 6]), "an array section")
    call table%get("flag", values)
    call expect(all(nint(values) == [1, 0, 1]), "logicals")
    call table%get("arm", labels)
    call expect(all(labels == [character(8) :: "é", "", "long one"]), "text")
    call table%get("id", labels)
    call expect(labels(2) == "9007199254740993", "long labels")
    call table%get("arm", values, stat)
    call expect(stat == TENON_INVALID_ARGUMENT .and. .not. allocated(values), "the wrong type")
  end subroutine

  subroutine a_fit_matches_the_closed_form()
    type(tenon_model) :: rebuilt

    call table%create("mean.csv")
    call table%add("y", [1d0, 2d0, ieee_value(1d0, ieee_quiet_nan), 3d0, 4d0])
    call model%parse(file("mean.toml"), [table])
    call model%fit(inla)
    call expect_near(mean_of(inla), 2d0, "the mean")
    call inla%marginal(intercept, "quantile", [0.5d0, 0.975d0], values)
    call expect_near(values(2), 2 + 1.959964d0/sqrt(5d0), "a quantile")
    call table%create("mean.csv")
    call table%add("y", [2, 4, 6])
    call model%rebuild([table], rebuilt)
    call rebuilt%fit(other)
    call expect_near(mean_of(other), 3d0, "a rebuilt model")
    call rebuilt%free()
  end subroutine

  subroutine errors_have_a_status_and_a_place()
    type(tenon_error) :: error
    character(200) :: message

    call table%create("mean.csv")
    call table%add("y", [character(5) :: "1", "2", "12 mg"])
    call model%read("mean.toml", [table], stat=stat, errmsg=message, error=error)
    call expect(stat == TENON_INVALID_DATA .and. index(message, "12 mg") > 0, "stat and errmsg")
    call expect(error%status == stat .and. error%row == 3 .and. error%column == "y", "the place")
    message = "kept"
    call model%report(report, stat=stat, errmsg=message)
    call expect(stat == TENON_OK .and. message == "kept", "a failure leaves the model as it was")
  end subroutine

  subroutine progress_is_told_and_cancels()
    type(counter), target :: progress

    call options%set("method", "mcmc")
    call options%set("chains", 2)
    call options%set("draws", 100_int64)
    call options%set_progress(progress)
    call model%fit(sampled, options)
    call expect(progress%calls > 0, "progress is told")
    progress%cancels = .true.
    call model%fit(other, options, stat)
    call expect(stat == TENON_CANCELLED, "progress cancels")
    call options%set_progress()
  end subroutine

  subroutine fits_are_saved_extended_and_imported()
    integer(int8), allocatable :: bytes(:)

    call sampled%write("saved.fit")
    call other%read("saved.fit")
    call expect_near(mean_of(other), mean_of(sampled), "a file")
    call options%set("keep_data", .true.)
    call sampled%encode(bytes, options)
    call other%decode(bytes)
    call expect_near(mean_of(other), mean_of(sampled), "bytes")
    call sampled%extend(other, options)
    call other%report(report)
    call expect(rows_of("draws") == 400, "more draws")
    call table%get(intercept, values)
    call other%import([table])
    call expect_near(mean_of(other), sum(values)/400, "imported draws")
  end subroutine

  subroutine fits_are_compared_checked_and_ranked()
    type(tenon_comparison) :: comparison

    call inla%compare(sampled, comparison)
    call comparison%report(report)
    call comparison%free()
    call report%table("parameters", table)
    call table%get("difference", values)
    call expect_near(values(1), 2 - mean_of(sampled), "the difference")
    call report%write("csv", "compared.csv", part="parameters")
    call report%render("csv", text, part="parameters")
    call expect(text == file("compared.csv"), "a written part")
    call options%set("quantiles", [0.1d0, 0.9d0])
    call inla%report(report, options)
    call report%render("json", text)
    call expect(index(text, '"q10"') > 0 .and. index(text, '"q90"') > 0, "a list of numbers")
    call sampled%check("chains", report)
    call expect(rows_of("parameters") > 0, "a check")
    call tenon_rank([inla, sampled], [character(5) :: "one", "other"], report)
    call report%render("text", text, part="criteria")
    call expect(index(text, "other") > 0, "a ranking")
    call tenon_rank([inla, sampled], ["one"], report, stat=stat)
    call expect(stat == TENON_INVALID_ARGUMENT, "too few names")
  end subroutine

  subroutine fits_predict_and_score()
    call options%free()
    call options%set("from", 0.25d0)
    call options%set("horizon", 2.5d0)
    call model%read("events.toml")
    call model%fit(other)
    call table%read("death", "events.csv")
    call other%predict(report, [table], options)
    call expect(rows_of("predictions") >= 20, "predictions")
    call other%score(report, options=options)
    call expect(rows_of("scores") > 0, "scores")
  end subroutine

  subroutine simulators_draw_data()
    type(tenon_simulator) :: simulator

    call simulator%parse(file("mean.toml"), file("study.toml"))
    call simulator%run(report)
    call expect(rows_of("data[mean.csv]") == 7, "a study's text")
    call simulator%read("mean.toml", "study.toml")
    call simulator%run(report, directory="drawn")
    call expect(len(file("drawn/mean.csv")) > 0, "a study's file")
    call model%read("mean.toml")
    call model%fit(other)
    call simulator%read("mean.toml", fit=other)
    call simulator%run(report)
    call expect(rows_of("data[mean.csv]") == 4, "the model's own subjects")
    call simulator%free()
  end subroutine

  subroutine shards_merge_into_the_whole_design()
    type(tenon_design) :: design

    call design%parse(file("design.toml"))
    call design%run(report)
    call report%write("csv", "whole.csv", part="estimates")
    call design%read("design.toml")
    call design%shard(1, 2, "first")
    call design%shard(2, 2, "second")
    call design%merge([character(6) :: "second", "first"], report)
    call report%render("csv", text, part="estimates")
    call expect(text == file("whole.csv"), "merged shards")
    call design%free()
  end subroutine
end program interface
