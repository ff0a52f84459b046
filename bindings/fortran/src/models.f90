! Models: data, likelihood and priors.
module tenon_models
  use tenon_base
  use tenon_settings
  use tenon_tables
  use tenon_reports
  use tenon_fits
  implicit none
  private

  type, extends(handle), public :: tenon_model
  contains
    procedure :: read => read_model, parse, rebuild, fit => fit_model, report => report_model
    procedure :: free => free_model
  end type

contains

  !> Builds the model in a TOML file. Each outcome's `data` names one of `tables`, or with none is
  !> a CSV file beside the model file.
  subroutine read_model(self, path, tables, options, stat, errmsg, error)
    class(tenon_model), intent(inout) :: self
    character(*), intent(in) :: path
    type(tenon_table), intent(in), optional :: tables(:)
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(tenon_error), intent(out), optional :: error
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_model_read(to_c(path), table_handles(tables), table_count(tables), &
        options_handle(options), made, failure)
    call adopt(self, made)
    call settle(status, failure, stat, errmsg, error)
  end subroutine

  !> The same from a model file's text. Data files are found from the working directory.
  subroutine parse(self, text, tables, options, stat, errmsg, error)
    class(tenon_model), intent(inout) :: self
    character(*), intent(in) :: text
    type(tenon_table), intent(in), optional :: tables(:)
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(tenon_error), intent(out), optional :: error
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_model_parse(to_c(text), table_handles(tables), table_count(tables), &
        options_handle(options), made, failure)
    call adopt(self, made)
    call settle(status, failure, stat, errmsg, error)
  end subroutine

  !> Builds the model again on other tables, with the same levels, bases, cuts and priors.
  subroutine rebuild(self, tables, rebuilt, options, stat, errmsg, error)
    class(tenon_model), intent(in) :: self
    type(tenon_table), intent(in) :: tables(:)
    type(tenon_model), intent(inout) :: rebuilt
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(tenon_error), intent(out), optional :: error
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_model_rebuild(self%raw, table_handles(tables), table_count(tables), &
        options_handle(options), made, failure)
    call adopt(rebuilt, made)
    call settle(status, failure, stat, errmsg, error)
  end subroutine

  !> Fits the model by the options' "method", INLA by default.
  subroutine fit_model(self, fit, options, stat, errmsg)
    class(tenon_model), intent(in) :: self
    type(tenon_fit), intent(inout) :: fit
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_fit_new(self%raw, options_handle(options), made, failure)
    call adopt(fit, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> What was read and how: outcomes, columns, parameters and priors.
  subroutine report_model(self, report, options, stat, errmsg)
    class(tenon_model), intent(in) :: self
    type(tenon_report), intent(inout) :: report
    type(tenon_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_model_report(self%raw, options_handle(options), made, failure)
    call adopt(report, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  impure elemental subroutine free_model(self)
    class(tenon_model), intent(inout) :: self

    call tenon_model_free(self%raw)
    self%raw = c_null_ptr
  end subroutine
end module tenon_models
