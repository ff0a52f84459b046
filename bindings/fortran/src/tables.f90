! Tables: data going in, and results coming out.
module tenon_tables
  use tenon_base
  implicit none
  private
  public :: table_count, table_handles

  type, extends(handle), public :: tenon_table
  contains
    procedure :: create, shape => table_shape, column => describe_column
    procedure :: read => read_table
    generic :: add => add_reals, add_integers, add_longs, add_logicals, add_text
    generic :: get => get_reals, get_text
    procedure :: free => free_table
    procedure, private :: add_reals, add_integers, add_longs, add_logicals, add_text
    procedure, private :: get_reals, get_text
  end type

contains

  pure integer(c_int64_t) function table_count(tables)
    type(tenon_table), intent(in), optional :: tables(:)

    table_count = 0
    if (present(tables)) table_count = size(tables)
  end function

  pure function table_handles(tables) result(handles)
    type(tenon_table), intent(in), optional :: tables(:)
    type(c_ptr), allocatable :: handles(:)

    allocate (handles(table_count(tables)))
    if (present(tables)) handles(:) = tables%raw
  end function

  !> Makes an empty table. An outcome's `data` key refers to it by `name`.
  subroutine create(self, name, stat, errmsg)
    class(tenon_table), intent(inout) :: self
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_table_new(to_c(name), made, failure)
    call adopt(self, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> Makes a table of a CSV file. It can be given to calls, but not added to or looked into.
  subroutine read_table(self, name, path, stat, errmsg)
    class(tenon_table), intent(inout) :: self
    character(*), intent(in) :: name, path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made, failure
    integer(c_int32_t) :: status

    status = tenon_table_read(to_c(name), to_c(path), made, failure)
    call adopt(self, made)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> NaN is a missing value.
  subroutine add_reals(self, column, values, stat, errmsg)
    class(tenon_table), intent(inout) :: self
    character(*), intent(in) :: column
    real(c_double), intent(in) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: failure
    integer(c_int32_t) :: status

    status = tenon_table_add_numbers(self%raw, to_c(column), values, size(values, kind=c_int64_t), &
        failure)
    call settle(status, failure, stat, errmsg)
  end subroutine

  subroutine add_integers(self, column, values, stat, errmsg)
    class(tenon_table), intent(inout) :: self
    character(*), intent(in) :: column
    integer(c_int32_t), intent(in) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call self%add_reals(column, real(values, c_double), stat, errmsg)
  end subroutine

  !> Integers too long for a real go as text, so that different labels stay different.
  subroutine add_longs(self, column, values, stat, errmsg)
    class(tenon_table), intent(inout) :: self
    character(*), intent(in) :: column
    integer(c_int64_t), intent(in) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), parameter :: exact = 2_c_int64_t**digits(1.0_c_double)
    character(range(values) + 2), allocatable :: labels(:)

    if (all(-exact <= values .and. values <= exact)) then
      call self%add_reals(column, real(values, c_double), stat, errmsg)
    else
      allocate (labels(size(values)))
      write (labels, "(i0)") values
      call self%add_text(column, labels, stat, errmsg)
    end if
  end subroutine

  subroutine add_logicals(self, column, values, stat, errmsg)
    class(tenon_table), intent(inout) :: self
    character(*), intent(in) :: column
    logical, intent(in) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call self%add_reals(column, merge(1.0_c_double, 0.0_c_double, values), stat, errmsg)
  end subroutine

  !> A blank string is a missing value.
  subroutine add_text(self, column, values, stat, errmsg)
    class(tenon_table), intent(inout) :: self
    character(*), intent(in) :: column, values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_strings), target :: cells
    type(c_ptr) :: failure
    integer(c_int32_t) :: status

    call to_c_strings(values, cells)
    status = tenon_table_add_text(self%raw, to_c(column), cells%pointers, size(values, &
        kind=c_int64_t), failure)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> Counts rows and columns.
  subroutine table_shape(self, rows, columns, stat, errmsg)
    class(tenon_table), intent(in) :: self
    integer, intent(out), optional :: rows, columns
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: height, width
    type(c_ptr) :: failure
    integer(c_int32_t) :: status

    status = tenon_table_size(self%raw, height, width, failure)
    if (status == TENON_OK .and. present(rows)) rows = int(height)
    if (status == TENON_OK .and. present(columns)) columns = int(width)
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> The name of column `index`, from 1, and whether it holds text.
  subroutine describe_column(self, index, name, is_text, stat, errmsg)
    class(tenon_table), intent(in) :: self
    integer, intent(in) :: index
    character(:), allocatable, intent(out) :: name
    logical, intent(out), optional :: is_text
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), parameter :: TENON_TEXT = 1
    integer(c_int32_t) :: holds
    integer :: columns
    type(c_ptr) :: text
    type(c_ptr) :: failure
    integer(c_int32_t) :: status

    columns = 0
    call self%shape(columns=columns, stat=stat, errmsg=errmsg)
    if (present(stat)) then
      if (stat /= TENON_OK) return
    end if
    if (index < 1 .or. index > columns) then
      call refuse("the table has no column of that index; they count from 1", stat, errmsg)
      return
    end if
    status = tenon_table_column(self%raw, index - 1_c_int64_t, text, holds, failure)
    if (status == TENON_OK) name = from_c(text)
    if (status == TENON_OK .and. present(is_text)) is_text = holds == TENON_TEXT
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> What is missing or undefined is NaN.
  subroutine get_reals(self, column, values, stat, errmsg)
    class(tenon_table), intent(in) :: self
    character(*), intent(in) :: column
    real(c_double), allocatable, intent(out) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: rows, columns
    type(c_ptr) :: failure
    integer(c_int32_t) :: status

    status = tenon_table_size(self%raw, rows, columns, failure)
    if (status == TENON_OK) then
      allocate (values(rows))
      status = tenon_table_get_numbers(self%raw, to_c(column), values, rows, failure)
      if (status /= TENON_OK) deallocate (values)
    end if
    call settle(status, failure, stat, errmsg)
  end subroutine

  !> The strings are as long as the longest. What is missing is blank.
  subroutine get_text(self, column, values, stat, errmsg)
    class(tenon_table), intent(in) :: self
    character(*), intent(in) :: column
    character(:), allocatable, intent(out) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), allocatable :: cells(:)
    integer(c_int64_t) :: rows, columns, i
    type(c_ptr) :: failure
    integer(c_int32_t) :: status

    status = tenon_table_size(self%raw, rows, columns, failure)
    allocate (cells(merge(rows, 0_c_int64_t, status == TENON_OK)))
    if (status == TENON_OK) then
      status = tenon_table_get_text(self%raw, to_c(column), cells, rows, failure)
    end if
    call settle(status, failure, stat, errmsg)
    if (status /= TENON_OK) return
    allocate (character(maxval([0_c_size_t, (length_of(cells(i)), i=1, rows)])) :: values(rows))
    do i = 1, rows
      values(i) = from_c(cells(i))
    end do
  end subroutine

  impure elemental subroutine free_table(self)
    class(tenon_table), intent(inout) :: self

    call tenon_table_free(self%raw)
    self%raw = c_null_ptr
  end subroutine
end module tenon_tables
