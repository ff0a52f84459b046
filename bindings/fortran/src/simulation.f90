! Simulated data and trial designs.
module tenon_simulation
  use tenon_base
  use tenon_settings
  use tenon_tables
  use tenon_reports
  use tenon_fits
  implicit none
  private

  !> A model and a study, ready to draw data from.
  type, extends(handle), public :: tenon_simulator
  contains
    procedure :: read => read_simulator, parse => parse_simulator, run => run_simulator
    procedure :: free => free_simulator
  end type

  !> A trial design, checked and ready to run.
  type, extends(handle), public :: tenon_design
  contains
    procedure :: read => read_design, parse => parse_design, run => run_design
    procedure :: shard => run_shard, merge => merge_shards
    procedure :: free => free_design
  end type

contains

  type(c_ptr) function fit_handle(fit)
    type(tenon_fit), intent(in), optional :: fit

    fit_handle = c_null_ptr
    if (present(fit)) fit_handle = fit%raw
  end function

  !> Prepares to draw data from a model file as a study file says, or with no study for the model's
  !> own subjects. Give `fit` if the true parameters are drawn from it.
  subroutine read_simulator(self, model, study, tables, fit, options, stat, errmsg, error)
    class(tenon_simulator), intent(inout) :: self
    character(*), intent(in) :: model
    character(*), intent(in), optional :: study
    type(tenon_table), intent(in), optional :: tables(:)
    type(tenon_fit), intent(in), optional :: fit
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(tenon_error), intent(out), optional :: error
    type(c_strings), target :: given
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    call to_c_optional(study, given)
    status = tenon_simulator_read(to_c(model), given%pointers(1), table_handles(tables), &
        table_count(tables), fit_handle(fit), options_handle(options), made, failure)
    call adopt(self, made)
    call settle(status, failure, stat, errmsg, error)
  end subroutine

  !> The same from the two files' texts.
  subroutine parse_simulator(self, model, study, tables, fit, options, stat, errmsg, error)
    class(tenon_simulator), intent(inout) :: self
    character(*), intent(in) :: model
    character(*), intent(in), optional :: study
    type(tenon_table), intent(in), optional :: tables(:)
    type(tenon_fit), intent(in), optional :: fit
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(tenon_error), intent(out), optional :: error
    type(c_strings), target :: given
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    call to_c_optional(study, given)
    status = tenon_simulator_parse(to_c(model), given%pointers(1), table_handles(tables), &
        table_count(tables), fit_handle(fit), options_handle(options), made, failure)
    call adopt(self, made)
    call settle(status, failure, stat, errmsg, error)
  end subroutine

  !> Draws the data set of the options' "seed". The part "data[NAME]" is the table NAME, ready to
  !> be fitted. The tables are also written into `directory`, if one is given.
  subroutine run_simulator(self, report, options, directory, stat, errmsg)
    class(tenon_simulator), intent(in) :: self
    type(tenon_report), intent(inout) :: report
    type(tenon_options), intent(in), optional :: options
    character(*), intent(in), optional :: directory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_strings), target :: given
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    call to_c_optional(directory, given)
    status = tenon_simulator_run(self%raw, options_handle(options), given%pointers(1), made, &
        failure)
    call adopt(report, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> Reads and checks a design file. `tables` and `fit` are as for a simulator.
  subroutine read_design(self, path, tables, fit, options, stat, errmsg, error)
    class(tenon_design), intent(inout) :: self
    character(*), intent(in) :: path
    type(tenon_table), intent(in), optional :: tables(:)
    type(tenon_fit), intent(in), optional :: fit
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(tenon_error), intent(out), optional :: error
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_design_read(to_c(path), table_handles(tables), table_count(tables), &
        fit_handle(fit), options_handle(options), made, failure)
    call adopt(self, made)
    call settle(status, failure, stat, errmsg, error)
  end subroutine

  !> The same from a design file's text.
  subroutine parse_design(self, text, tables, fit, options, stat, errmsg, error)
    class(tenon_design), intent(inout) :: self
    character(*), intent(in) :: text
    type(tenon_table), intent(in), optional :: tables(:)
    type(tenon_fit), intent(in), optional :: fit
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(tenon_error), intent(out), optional :: error
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_design_parse(to_c(text), table_handles(tables), table_count(tables), &
        fit_handle(fit), options_handle(options), made, failure)
    call adopt(self, made)
    call settle(status, failure, stat, errmsg, error)
  end subroutine

  !> Simulates and analyses all the trials, and reports error rates, power and sample sizes.
  subroutine run_design(self, report, options, stat, errmsg)
    class(tenon_design), intent(in) :: self
    type(tenon_report), intent(inout) :: report
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_design_run(self%raw, options_handle(options), made, failure)
    call adopt(report, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> Runs part `shard` of `shards`, counted from 1, and writes its trials to a file.
  subroutine run_shard(self, shard, shards, path, options, stat, errmsg)
    class(tenon_design), intent(in) :: self
    integer, intent(in) :: shard, shards
    character(*), intent(in) :: path
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: failure
    integer(c_int32_t) :: status

    status = tenon_design_shard(self%raw, int(shard, c_int64_t), int(shards, c_int64_t), &
        options_handle(options), to_c(path), failure)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> Gives exactly the report of `run` from the files of all the shards, in any order.
  subroutine merge_shards(self, paths, report, options, stat, errmsg)
    class(tenon_design), intent(in) :: self
    character(*), intent(in) :: paths(:)
    type(tenon_report), intent(inout) :: report
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_strings), target :: files
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    call to_c_strings(paths, files)
    status = tenon_design_merge(self%raw, files%pointers, size(paths, kind=c_int64_t), &
        options_handle(options), made, failure)
    call adopt(report, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  impure elemental subroutine free_simulator(self)
    class(tenon_simulator), intent(inout) :: self

    call tenon_simulator_free(self%raw)
    self%raw = c_null_ptr
  end subroutine

  impure elemental subroutine free_design(self)
    class(tenon_design), intent(inout) :: self

    call tenon_design_free(self%raw)
    self%raw = c_null_ptr
  end subroutine
end module tenon_simulation
