! Reports: every result is a named part of one. The part "contents" lists them.
module tenon_reports
  use tenon_base
  use tenon_tables
  implicit none
  private

  type, extends(handle), public :: tenon_report
  contains
    procedure :: table => part_table, render
    procedure :: write => write_report
    procedure :: free => free_report
  end type

contains

  !> One part, such as "parameters", as a table.
  subroutine part_table(self, part, table, stat, errmsg)
    class(tenon_report), intent(in) :: self
    character(*), intent(in) :: part
    type(tenon_table), intent(inout) :: table
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_report_table(self%raw, to_c(part), made, failure)
    call adopt(table, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> One `part`, or the whole report, as "text", "json" or "html"; one part also as "csv", and one
  !> figure as "svg".
  subroutine render(self, format, text, part, stat, errmsg)
    class(tenon_report), intent(in) :: self
    character(*), intent(in) :: format
    character(:), allocatable, intent(out) :: text
    character(*), intent(in), optional :: part
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_strings), target :: named
    type(c_ptr) :: rendered
    type(c_ptr) :: failure
    integer(c_int32_t) :: status

    call to_c_optional(part, named)
    status = tenon_report_render(self%raw, named%pointers(1), to_c(format), rendered, failure)
    if (status == TENON_OK) text = from_c(rendered)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> The same into a file, which is replaced whole or not at all.
  subroutine write_report(self, format, path, part, stat, errmsg)
    class(tenon_report), intent(in) :: self
    character(*), intent(in) :: format, path
    character(*), intent(in), optional :: part
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_strings), target :: named
    type(c_ptr) :: failure
    integer(c_int32_t) :: status

    call to_c_optional(part, named)
    status = tenon_report_write(self%raw, named%pointers(1), to_c(format), to_c(path), failure)
    call settle(status, failure, stat, errmsg)
  end subroutine

  impure elemental subroutine free_report(self)
    class(tenon_report), intent(inout) :: self

    call tenon_report_free(self%raw)
    self%raw = c_null_ptr
  end subroutine
end module tenon_reports
