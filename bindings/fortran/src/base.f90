! What all the wrappers share: handles, errors and strings.
!
! No function here returns a string of deferred length. gfortran keeps such a length in a static
! variable of the caller, which threads would share.
module tenon_base
  use tenon_c
  implicit none

  enum, bind(c)
    enumerator :: TENON_OK = 0, TENON_INVALID_ARGUMENT = 1, TENON_INVALID_MODEL = 2
    enumerator :: TENON_INVALID_DATA = 3, TENON_FILE_ERROR = 4, TENON_LIMIT = 5, TENON_MISMATCH = 6
    enumerator :: TENON_NUMERICAL = 7, TENON_CANCELLED = 8, TENON_OUT_OF_MEMORY = 9
    enumerator :: TENON_INTERNAL = 10, TENON_WRITE_FAILED = 11
  end enum

  !> A failure in full, with its place. A field that does not apply is "" or 0.
  type :: tenon_error
    integer :: status = TENON_OK, row = 0, position = 0
    character(:), allocatable :: message, table, column, key
  end type

  !> Assignment copies a handle and not what it holds, so there is no final procedure.
  type, abstract :: handle
    type(c_ptr) :: raw = c_null_ptr
  contains
    procedure(free_handle), deferred :: free
  end type

  !> Strings as C takes an array of them.
  type :: c_strings
    character(kind=c_char), allocatable :: buffer(:)
    type(c_ptr), allocatable :: pointers(:)
  end type

  abstract interface
    impure elemental subroutine free_handle(self)
      import
      class(handle), intent(inout) :: self
    end subroutine
  end interface

  interface
    pure integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  pure integer(c_size_t) function length_of(text)
    type(c_ptr), intent(in) :: text

    length_of = 0
    if (c_associated(text)) length_of = strlen(text)
  end function

  !> NULL gives "".
  function from_c(text) result(copy)
    type(c_ptr), intent(in) :: text
    character(length_of(text)) :: copy
    character(len(copy, c_size_t), c_char), pointer :: characters

    if (len(copy, c_size_t) == 0) return
    call c_f_pointer(text, characters)
    copy = characters
  end function

  !> The version of the C library, as in "1.0.0".
  function tenon_library_version() result(version)
    character(length_of(tenon_version())) :: version

    version = from_c(tenon_version())
  end function

  !> Trailing blanks are padding, as in the FILE= of an OPEN statement.
  pure function to_c(text) result(terminated)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: terminated

    terminated = trim(text)//c_null_char
  end function

  subroutine to_c_strings(texts, strings)
    character(*), intent(in) :: texts(:)
    type(c_strings), intent(out), target :: strings
    integer(c_size_t) :: i, next
    integer :: k, length

    allocate (strings%buffer(size(texts, kind=c_size_t)*(len(texts) + 1)))
    allocate (strings%pointers(size(texts, kind=c_size_t)))
    next = 1
    do i = 1, size(texts, kind=c_size_t)
      strings%pointers(i) = c_loc(strings%buffer(next))
      length = len_trim(texts(i))
      do k = 1, length
        strings%buffer(next + k - 1) = texts(i)(k:k)
      end do
      strings%buffer(next + length) = c_null_char
      next = next + length + 1
    end do
  end subroutine

  !> One string, whose pointer is NULL if it is absent.
  subroutine to_c_optional(text, string)
    character(*), intent(in), optional :: text
    type(c_strings), intent(out), target :: string

    if (present(text)) then
      call to_c_strings([text], string)
    else
      string%pointers = [c_null_ptr]
    end if
  end subroutine

  !> Puts a new handle in the place of the old one, unless the call that made it failed.
  subroutine adopt(owner, made)
    class(handle), intent(inout) :: owner
    type(c_ptr), intent(in) :: made

    if (.not. c_associated(made)) return
    call owner%free()
    owner%raw = made
  end subroutine

  !> Hands a call's outcome on as ALLOCATE would: with no way to report a failure, it stops.
  subroutine settle(status, failure, stat, errmsg, error)
    integer(c_int32_t), intent(in) :: status
    type(c_ptr), intent(in) :: failure
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(tenon_error), intent(out), optional :: error
    type(tenon_error) :: copy

    if (present(stat)) stat = status
    if (status == TENON_OK .and. .not. present(error)) return
    copy%status = tenon_error_status(failure)
    copy%message = from_c(tenon_error_message(failure))
    copy%table = from_c(place("table"))
    copy%column = from_c(place("column"))
    copy%key = from_c(place("key"))
    copy%row = number(from_c(place("row")))
    copy%position = number(from_c(place("position")))
    call tenon_error_free(failure)
    if (present(error)) error = copy
    if (status == TENON_OK) return
    if (present(errmsg)) errmsg = copy%message
    if (.not. (present(stat) .or. present(error))) error stop "tenon: "//copy%message

  contains

    pure type(c_ptr) function place(field)
      character(*), intent(in) :: field

      place = tenon_error_place(failure, to_c(field))
    end function

    pure integer function number(text)
      character(*), intent(in) :: text

      number = 0
      if (len(text) > 0) read (text, *) number
    end function
  end subroutine

  !> The same for a fault that is found before C is called.
  subroutine refuse(message, stat, errmsg)
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (.not. present(stat)) error stop "tenon: "//message
    stat = TENON_INVALID_ARGUMENT
    if (present(errmsg)) errmsg = message
  end subroutine
end module tenon_base
