! Fits, and what is asked of them.
module tenon_fits
  use tenon_base
  use tenon_settings
  use tenon_tables
  use tenon_reports
  implicit none
  private
  public :: tenon_rank

  !> A posterior, by either engine or from another program.
  type, extends(handle), public :: tenon_fit
  contains
    procedure :: read => read_fit, write => write_fit, encode, decode, import => import_fit
    procedure :: extend, marginal, compare, report => report_fit, check, predict, score
    procedure :: free => free_fit
  end type

  !> Two fits of one posterior.
  type, extends(handle), public :: tenon_comparison
  contains
    procedure :: report => report_comparison
    procedure :: free => free_comparison
  end type

contains

  !> Loads a saved fit.
  subroutine read_fit(self, path, options, stat, errmsg)
    class(tenon_fit), intent(inout) :: self
    character(*), intent(in) :: path
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_fit_read(to_c(path), options_handle(options), made, failure)
    call adopt(self, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> Saves the fit, without its data unless the option "keep_data" is set.
  subroutine write_fit(self, path, options, stat, errmsg)
    class(tenon_fit), intent(in) :: self
    character(*), intent(in) :: path
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: failure
    integer(c_int32_t) :: status

    status = tenon_fit_write(self%raw, options_handle(options), to_c(path), failure)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> What `write` would save.
  subroutine encode(self, bytes, options, stat, errmsg)
    class(tenon_fit), intent(in) :: self
    integer(c_int8_t), allocatable, intent(out), target :: bytes(:)
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: needed, written
    type(c_ptr) :: failure
    integer(c_int32_t) :: status

    status = tenon_fit_encode(self%raw, options_handle(options), c_null_ptr, 0_c_int64_t, needed, &
        failure)
    if (status == TENON_OK) then
      allocate (bytes(needed))
      status = tenon_fit_encode(self%raw, options_handle(options), c_loc(bytes), needed, written, &
          failure)
      if (status /= TENON_OK) deallocate (bytes)
    end if
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> Loads a saved fit from memory.
  subroutine decode(self, bytes, options, stat, errmsg)
    class(tenon_fit), intent(inout) :: self
    integer(c_int8_t), intent(in) :: bytes(:)
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_fit_decode(bytes, size(bytes, kind=c_int64_t), options_handle(options), made, &
        failure)
    call adopt(self, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> Makes a fit of another program's output: tables of draws, or one of summaries.
  subroutine import_fit(self, tables, options, stat, errmsg, error)
    class(tenon_fit), intent(inout) :: self
    type(tenon_table), intent(in) :: tables(:)
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(tenon_error), intent(out), optional :: error
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_fit_import(table_handles(tables), table_count(tables), options_handle(options), &
        made, failure)
    call adopt(self, made)
    call settle(status, failure, stat, errmsg, error)
  end subroutine

  !> Carries an MCMC fit's chains on for the options' "draws" more.
  subroutine extend(self, extended, options, stat, errmsg)
    class(tenon_fit), intent(in) :: self
    type(tenon_fit), intent(inout) :: extended
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_fit_extend(self%raw, options_handle(options), made, failure)
    call adopt(extended, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> The "density", "cdf" or "quantile" `function` of a parameter or an expression, at `points`.
  subroutine marginal(self, quantity, function, points, values, stat, errmsg)
    class(tenon_fit), intent(in) :: self
    character(*), intent(in) :: quantity, function
    real(c_double), intent(in) :: points(:)
    real(c_double), allocatable, intent(out) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: failure
    integer(c_int32_t) :: status

    allocate (values(size(points)))
    status = tenon_fit_marginal(self%raw, to_c(quantity), to_c(function), points, size(points, &
        kind=c_int64_t), values, failure)
    if (status /= TENON_OK) deallocate (values)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> Differences are this fit minus `reference`.
  subroutine compare(self, reference, comparison, options, stat, errmsg)
    class(tenon_fit), intent(in) :: self
    type(tenon_fit), intent(in) :: reference
    type(tenon_comparison), intent(inout) :: comparison
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_comparison_new(self%raw, reference%raw, options_handle(options), made, failure)
    call adopt(comparison, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> Summaries, priors, draws and figures.
  subroutine report_fit(self, report, options, stat, errmsg)
    class(tenon_fit), intent(in) :: self
    type(tenon_report), intent(inout) :: report
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_fit_report(self%raw, options_handle(options), made, failure)
    call adopt(report, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> Checks the fit's "chains", "seeds", "priors" or "predictive" distribution.
  subroutine check(self, name, report, options, stat, errmsg)
    class(tenon_fit), intent(in) :: self
    character(*), intent(in) :: name
    type(tenon_report), intent(inout) :: report
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_fit_check(self%raw, to_c(name), options_handle(options), made, failure)
    call adopt(report, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> Trajectories, survival and incidence of the subjects in `tables`, each named after an outcome
  !> or its `data`; with none, of those that were fitted.
  subroutine predict(self, report, tables, options, stat, errmsg, error)
    class(tenon_fit), intent(in) :: self
    type(tenon_report), intent(inout) :: report
    type(tenon_table), intent(in), optional :: tables(:)
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(tenon_error), intent(out), optional :: error
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_fit_predict(self%raw, table_handles(tables), table_count(tables), &
        options_handle(options), made, failure)
    call adopt(report, made)
    call settle(status, failure, stat, errmsg, error)
  end subroutine

  !> AUC, Brier score and calibration of the predictions made at "from" for "horizon".
  subroutine score(self, report, tables, options, stat, errmsg, error)
    class(tenon_fit), intent(in) :: self
    type(tenon_report), intent(inout) :: report
    type(tenon_table), intent(in), optional :: tables(:)
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(tenon_error), intent(out), optional :: error
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_fit_score(self%raw, table_handles(tables), table_count(tables), &
        options_handle(options), made, failure)
    call adopt(report, made)
    call settle(status, failure, stat, errmsg, error)
  end subroutine

  !> Model criteria of fits of the same data, with their differences.
  subroutine tenon_rank(fits, names, report, options, stat, errmsg)
    type(tenon_fit), intent(in) :: fits(:)
    character(*), intent(in) :: names(:)
    type(tenon_report), intent(inout) :: report
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_strings), target :: labels
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    if (size(names) /= size(fits)) then
      call refuse("give one name for each fit", stat, errmsg)
      return
    end if
    call to_c_strings(names, labels)
    status = tenon_fit_rank([fits%raw], labels%pointers, size(fits, kind=c_int64_t), &
        options_handle(options), made, failure)
    call adopt(report, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> The two fits side by side, with their differences.
  subroutine report_comparison(self, report, options, stat, errmsg)
    class(tenon_comparison), intent(in) :: self
    type(tenon_report), intent(inout) :: report
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_comparison_report(self%raw, options_handle(options), made, failure)
    call adopt(report, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  impure elemental subroutine free_fit(self)
    class(tenon_fit), intent(inout) :: self

    call tenon_fit_free(self%raw)
    self%raw = c_null_ptr
  end subroutine

  impure elemental subroutine free_comparison(self)
    class(tenon_comparison), intent(inout) :: self

    call tenon_comparison_free(self%raw)
    self%raw = c_null_ptr
  end subroutine
end module tenon_fits
