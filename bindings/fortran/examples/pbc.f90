! Fits a joint model to the PBC trial from columns in memory, by both engines, and compares them.
! Usage: pbc FOLDER, where FOLDER holds visits.csv and patients.csv.
program pbc
  use, intrinsic :: iso_fortran_env, only: real64
  use tenon
  implicit none

  character(*), parameter :: nl = new_line("a"), model_file = &
    "subject = 'id'"//nl// &
    "time = 'time'"//nl// &
    "[[outcome]]"//nl// &
    "name = 'bili'"//nl// &
    "data = 'visits'"//nl// &
    "formula = 'log(bili) ~ time + (1 + time | id)'"//nl// &
    "family = 'gaussian'"//nl// &
    "[[outcome]]"//nl// &
    "name = 'death'"//nl// &
    "data = 'patients'"//nl// &
    "formula = ""Surv(years, status == 'dead') ~ drug + value(bili)"""//nl// &
    "family = 'weibull'"
  type(tenon_table) :: visits, patients
  type(tenon_model) :: model
  type(tenon_options) :: options
  type(tenon_fit) :: inla, mcmc
  type(tenon_comparison) :: comparison
  type(tenon_report) :: report
  character(:), allocatable :: text

  call load_visits(visits)
  call load_patients(patients)
  call model%parse(model_file, [visits, patients])
  call model%fit(inla)
  call options%set("method", "mcmc")
  call model%fit(mcmc, options)
  call inla%compare(mcmc, comparison)
  call comparison%report(report)
  call report%render("text", text, part="parameters")
  write (*, "(a)", advance="no") text

contains

  !> Opens one of the data files, and passes over its header.
  integer function opened(name) result(unit)
    character(*), intent(in) :: name
    character(4096) :: folder

    call get_command_argument(1, folder)
    open (newunit=unit, file=trim(folder)//"/"//name, action="read", status="old")
    read (unit, *)
  end function

  subroutine load_visits(table)
    type(tenon_table), intent(inout) :: table
    integer, parameter :: rows = 1945
    integer :: id(rows), drug, unit, i
    real(real64) :: time(rows), bili(rows)

    unit = opened("visits.csv")
    do i = 1, rows
      read (unit, *) id(i), time(i), drug, bili(i)
    end do
    close (unit)
    call table%create("visits")
    call table%add("id", id)
    call table%add("time", time)
    call table%add("bili", bili)
  end subroutine

  subroutine load_patients(table)
    type(tenon_table), intent(inout) :: table
    integer, parameter :: rows = 312
    integer :: id(rows), drug(rows), unit, i
    real(real64) :: years(rows)
    character(16) :: status(rows)

    unit = opened("patients.csv")
    do i = 1, rows
      read (unit, *) id(i), years(i), status(i), drug(i)
    end do
    close (unit)
    call table%create("patients")
    call table%add("id", id)
    call table%add("years", years)
    call table%add("status", status)
    call table%add("drug", drug)
  end subroutine
end program pbc
