! Fortran's part in overhead.py.
program timed
  use, intrinsic :: iso_fortran_env, only: real64
  use tenon
  implicit none

  type :: columns
    character(16) :: name, names(4)
    real(real64), allocatable :: numbers(:, :)
    character(16), allocatable :: text(:)
  end type

  type(columns), allocatable :: given(:)
  type(tenon_options) :: options
  character(16) :: argument
  integer :: runs, i

  allocate (given(command_argument_count() - 1))
  do i = 1, size(given)
    call get_command_argument(i + 1, given(i)%name)
    call load(given(i))
  end do
  call options%set("threads", 1)
  call get_command_argument(1, argument)
  read (argument, *) runs
  do i = 1, runs
    call run()
  end do

contains

  subroutine load(table)
    type(columns), intent(inout) :: table
    integer :: unit, rows, row

    open (newunit=unit, file=table%name, action="read")
    read (unit, *) rows, table%names
    allocate (table%numbers(rows, 3), table%text(rows))
    read (unit, *) (table%numbers(row, :), table%text(row), row=1, rows)
    close (unit)
  end subroutine

  subroutine run()
    type(tenon_table) :: tables(size(given)), parameters
    type(tenon_model) :: model
    type(tenon_fit) :: fit
    type(tenon_report) :: report
    real(real64), allocatable :: means(:)
    real(real64) :: start, handed, done
    integer :: t, k

    call cpu_time(start)
    do t = 1, size(given)
      call tables(t)%create(given(t)%name)
      do k = 1, 3
        call tables(t)%add(given(t)%names(k), given(t)%numbers(:, k))
      end do
      call tables(t)%add(given(t)%names(4), given(t)%text)
    end do
    call cpu_time(handed)
    call model%read("model.toml", tables, options)
    call tables%free()
    call model%fit(fit, options)
    call fit%report(report, options)
    call report%table("parameters", parameters)
    call parameters%get("mean", means)
    call cpu_time(done)
    print *, handed - start, done - start
    call parameters%free()
    call report%free()
    call fit%free()
    call model%free()
  end subroutine
end program timed
