! Options by key, and progress.
module tenon_settings
  use tenon_base
  implicit none
  private
  public :: options_handle

  !> Extend this to follow long calls, or to cancel them.
  type, abstract, public :: tenon_progress
  contains
    procedure(update_progress), deferred :: update
  end type

  abstract interface
    !> Told the stage and the part of it that is done, from 0 to 1. `cancel` comes in false.
    subroutine update_progress(self, stage, fraction, cancel)
      import
      class(tenon_progress), intent(inout) :: self
      character(*), intent(in) :: stage
      real(c_double), intent(in) :: fraction
      logical, intent(inout) :: cancel
    end subroutine
  end interface

  !> C cannot point to a polymorphic object, so it points to this.
  type :: listener
    class(tenon_progress), pointer :: progress => null()
  end type

  !> Holds the defaults until something is set.
  type, extends(handle), public :: tenon_options
    type(listener), pointer, private :: listening => null()
  contains
    generic :: set => set_text, set_integer, set_long, set_real, set_reals, set_switch
    procedure :: set_progress
    procedure :: free => free_options
    procedure, private :: set_text, set_integer, set_long, set_real, set_reals, set_switch
  end type

  integer, parameter :: number_width = 32

contains

  type(c_ptr) function options_handle(options)
    type(tenon_options), intent(in), optional :: options

    options_handle = c_null_ptr
    if (present(options)) options_handle = options%raw
  end function

  integer(c_int32_t) function allocate_options(self, failure) result(status)
    class(tenon_options), intent(inout) :: self
    type(c_ptr), intent(out) :: failure

    status = TENON_OK
    failure = c_null_ptr
    if (.not. c_associated(self%raw)) status = tenon_options_new(self%raw, failure)
  end function

  !> Keys that stand for lists, such as "quantity", collect their values; others keep the last.
  subroutine set_text(self, key, value, stat, errmsg)
    class(tenon_options), intent(inout) :: self
    character(*), intent(in) :: key, value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: failure
    integer(c_int32_t) :: status

    status = allocate_options(self, failure)
    if (status == TENON_OK) status = tenon_options_set(self%raw, to_c(key), to_c(value), failure)
    call settle(status, failure, stat, errmsg)
  end subroutine

  subroutine set_integer(self, key, value, stat, errmsg)
    class(tenon_options), intent(inout) :: self
    character(*), intent(in) :: key
    integer(c_int32_t), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(number_width) :: text

    write (text, "(i0)") value
    call self%set_text(key, text, stat, errmsg)
  end subroutine

  subroutine set_long(self, key, value, stat, errmsg)
    class(tenon_options), intent(inout) :: self
    character(*), intent(in) :: key
    integer(c_int64_t), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(number_width) :: text

    write (text, "(i0)") value
    call self%set_text(key, text, stat, errmsg)
  end subroutine

  subroutine set_real(self, key, value, stat, errmsg)
    class(tenon_options), intent(inout) :: self
    character(*), intent(in) :: key
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(number_width) :: text

    write (text, "(g0)") value
    call self%set_text(key, text, stat, errmsg)
  end subroutine

  subroutine set_reals(self, key, value, stat, errmsg)
    class(tenon_options), intent(inout) :: self
    character(*), intent(in) :: key
    real(c_double), intent(in) :: value(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(number_width*(size(value) + 1)) :: text

    write (text, "(*(g0, :, ','))") value
    call self%set_text(key, text, stat, errmsg)
  end subroutine

  subroutine set_switch(self, key, value, stat, errmsg)
    class(tenon_options), intent(inout) :: self
    character(*), intent(in) :: key
    logical, intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(5) :: text

    text = merge("true ", "false", value)
    call self%set_text(key, text, stat, errmsg)
  end subroutine

  !> `progress` must be a target that outlives the calls given these options. Absent, it removes.
  subroutine set_progress(self, progress, stat, errmsg)
    class(tenon_options), intent(inout) :: self
    class(tenon_progress), intent(inout), target, optional :: progress
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_funptr) :: callback
    type(c_ptr) :: failure
    integer(c_int32_t) :: status

    if (.not. associated(self%listening)) allocate (self%listening)
    callback = c_null_funptr
    if (present(progress)) then
      self%listening%progress => progress
      callback = c_funloc(tell)
    end if
    status = allocate_options(self, failure)
    if (status == TENON_OK) then
      status = tenon_options_set_progress(self%raw, callback, c_loc(self%listening), failure)
    end if
    call settle(status, failure, stat, errmsg)
  end subroutine

  integer(c_int32_t) function tell(context, stage, fraction) bind(c, name="")
    type(c_ptr), value :: context, stage
    real(c_double), value :: fraction
    type(listener), pointer :: listening
    logical :: cancel

    call c_f_pointer(context, listening)
    cancel = .false.
    call listening%progress%update(from_c(stage), fraction, cancel)
    tell = merge(1, 0, cancel)
  end function

  impure elemental subroutine free_options(self)
    class(tenon_options), intent(inout) :: self

    call tenon_options_free(self%raw)
    self%raw = c_null_ptr
    if (associated(self%listening)) deallocate (self%listening)
  end subroutine
end module tenon_settings
