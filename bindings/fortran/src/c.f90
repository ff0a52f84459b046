! The declarations of tenon.h, which documents them. A string that may be NULL is a c_ptr.
module tenon_c
  use, intrinsic :: iso_c_binding
  implicit none

  abstract interface
    subroutine release(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
  end interface

  procedure(release), bind(c) :: tenon_error_free, tenon_options_free, tenon_table_free, &
      tenon_model_free, tenon_fit_free, tenon_comparison_free, tenon_simulator_free, &
      tenon_design_free, tenon_report_free

  interface
    pure type(c_ptr) function tenon_version() bind(c)
      import
    end function

    integer(c_int32_t) function tenon_error_status(error) bind(c)
      import
      type(c_ptr), value :: error
    end function

    pure type(c_ptr) function tenon_error_message(error) bind(c)
      import
      type(c_ptr), value :: error
    end function

    pure type(c_ptr) function tenon_error_place(error, field) bind(c)
      import
      type(c_ptr), value :: error
      character(kind=c_char), intent(in) :: field(*)
    end function

    integer(c_int32_t) function tenon_options_new(options, error) bind(c)
      import
      type(c_ptr), intent(out) :: options, error
    end function

    integer(c_int32_t) function tenon_options_set(options, key, value, error) bind(c)
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: key(*), value(*)
      type(c_ptr), intent(out) :: error
    end function

    integer(c_int32_t) function tenon_options_set_progress(options, callback, context, error) &
        bind(c)
      import
      type(c_ptr), value :: options, context
      type(c_funptr), value :: callback
      type(c_ptr), intent(out) :: error
    end function

    integer(c_int32_t) function tenon_table_new(name, table, error) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: table, error
    end function

    integer(c_int32_t) function tenon_table_read(name, path, table, error) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*), path(*)
      type(c_ptr), intent(out) :: table, error
    end function

    integer(c_int32_t) function tenon_table_add_numbers(table, column, values, rows, error) &
        bind(c)
      import
      type(c_ptr), value :: table
      character(kind=c_char), intent(in) :: column(*)
      real(c_double), intent(in) :: values(*)
      integer(c_int64_t), value :: rows
      type(c_ptr), intent(out) :: error
    end function

    integer(c_int32_t) function tenon_table_add_text(table, column, values, rows, error) bind(c)
      import
      type(c_ptr), value :: table
      character(kind=c_char), intent(in) :: column(*)
      type(c_ptr), intent(in) :: values(*)
      integer(c_int64_t), value :: rows
      type(c_ptr), intent(out) :: error
    end function

    integer(c_int32_t) function tenon_table_size(table, rows, columns, error) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int64_t), intent(out) :: rows, columns
      type(c_ptr), intent(out) :: error
    end function

    integer(c_int32_t) function tenon_table_column(table, index, name, type, error) bind(c)
      import
      type(c_ptr), value :: table
      integer(c_int64_t), value :: index
      type(c_ptr), intent(out) :: name, error
      integer(c_int32_t), intent(out) :: type
    end function

    integer(c_int32_t) function tenon_table_get_numbers(table, column, values, capacity, error) &
        bind(c)
      import
      type(c_ptr), value :: table
      character(kind=c_char), intent(in) :: column(*)
      real(c_double), intent(out) :: values(*)
      integer(c_int64_t), value :: capacity
      type(c_ptr), intent(out) :: error
    end function

    integer(c_int32_t) function tenon_table_get_text(table, column, values, capacity, error) &
        bind(c)
      import
      type(c_ptr), value :: table
      character(kind=c_char), intent(in) :: column(*)
      type(c_ptr), intent(out) :: values(*), error
      integer(c_int64_t), value :: capacity
    end function

    integer(c_int32_t) function tenon_model_read(path, tables, count, options, model, error) &
        bind(c)
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(in) :: tables(*)
      integer(c_int64_t), value :: count
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: model, error
    end function

    integer(c_int32_t) function tenon_model_parse(text, tables, count, options, model, error) &
        bind(c)
      import
      character(kind=c_char), intent(in) :: text(*)
      type(c_ptr), intent(in) :: tables(*)
      integer(c_int64_t), value :: count
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: model, error
    end function

    integer(c_int32_t) function tenon_model_rebuild(model, tables, count, options, rebuilt, error) &
        bind(c)
      import
      type(c_ptr), value :: model
      type(c_ptr), intent(in) :: tables(*)
      integer(c_int64_t), value :: count
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: rebuilt, error
    end function

    integer(c_int32_t) function tenon_fit_new(model, options, fit, error) bind(c)
      import
      type(c_ptr), value :: model, options
      type(c_ptr), intent(out) :: fit, error
    end function

    integer(c_int32_t) function tenon_fit_extend(fit, options, extended, error) bind(c)
      import
      type(c_ptr), value :: fit, options
      type(c_ptr), intent(out) :: extended, error
    end function

    integer(c_int32_t) function tenon_fit_import(tables, count, options, fit, error) bind(c)
      import
      type(c_ptr), intent(in) :: tables(*)
      integer(c_int64_t), value :: count
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: fit, error
    end function

    integer(c_int32_t) function tenon_fit_write(fit, options, path, error) bind(c)
      import
      type(c_ptr), value :: fit, options
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: error
    end function

    integer(c_int32_t) function tenon_fit_read(path, options, fit, error) bind(c)
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: fit, error
    end function

    integer(c_int32_t) function tenon_fit_encode(fit, options, bytes, capacity, size, error) &
        bind(c)
      import
      type(c_ptr), value :: fit, options, bytes
      integer(c_int64_t), value :: capacity
      integer(c_int64_t), intent(out) :: size
      type(c_ptr), intent(out) :: error
    end function

    integer(c_int32_t) function tenon_fit_decode(bytes, size, options, fit, error) bind(c)
      import
      integer(c_int8_t), intent(in) :: bytes(*)
      integer(c_int64_t), value :: size
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: fit, error
    end function

    integer(c_int32_t) function tenon_fit_marginal(fit, quantity, function, points, count, values, &
        error) bind(c)
      import
      type(c_ptr), value :: fit
      character(kind=c_char), intent(in) :: quantity(*), function(*)
      real(c_double), intent(in) :: points(*)
      integer(c_int64_t), value :: count
      real(c_double), intent(out) :: values(*)
      type(c_ptr), intent(out) :: error
    end function

    integer(c_int32_t) function tenon_comparison_new(fit, reference, options, comparison, error) &
        bind(c)
      import
      type(c_ptr), value :: fit, reference, options
      type(c_ptr), intent(out) :: comparison, error
    end function

    integer(c_int32_t) function tenon_simulator_read(model, study, tables, count, fit, options, &
        simulator, error) bind(c)
      import
      character(kind=c_char), intent(in) :: model(*)
      type(c_ptr), value :: study, fit, options
      type(c_ptr), intent(in) :: tables(*)
      integer(c_int64_t), value :: count
      type(c_ptr), intent(out) :: simulator, error
    end function

    integer(c_int32_t) function tenon_simulator_parse(model, study, tables, count, fit, options, &
        simulator, error) bind(c)
      import
      character(kind=c_char), intent(in) :: model(*)
      type(c_ptr), value :: study, fit, options
      type(c_ptr), intent(in) :: tables(*)
      integer(c_int64_t), value :: count
      type(c_ptr), intent(out) :: simulator, error
    end function

    integer(c_int32_t) function tenon_simulator_run(simulator, options, directory, report, error) &
        bind(c)
      import
      type(c_ptr), value :: simulator, options, directory
      type(c_ptr), intent(out) :: report, error
    end function

    integer(c_int32_t) function tenon_design_read(path, tables, count, fit, options, design, &
        error) bind(c)
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(in) :: tables(*)
      integer(c_int64_t), value :: count
      type(c_ptr), value :: fit, options
      type(c_ptr), intent(out) :: design, error
    end function

    integer(c_int32_t) function tenon_design_parse(text, tables, count, fit, options, design, &
        error) bind(c)
      import
      character(kind=c_char), intent(in) :: text(*)
      type(c_ptr), intent(in) :: tables(*)
      integer(c_int64_t), value :: count
      type(c_ptr), value :: fit, options
      type(c_ptr), intent(out) :: design, error
    end function

    integer(c_int32_t) function tenon_design_run(design, options, report, error) bind(c)
      import
      type(c_ptr), value :: design, options
      type(c_ptr), intent(out) :: report, error
    end function

    integer(c_int32_t) function tenon_design_shard(design, shard, shards, options, path, error) &
        bind(c)
      import
      type(c_ptr), value :: design, options
      integer(c_int64_t), value :: shard, shards
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: error
    end function

    integer(c_int32_t) function tenon_design_merge(design, paths, count, options, report, error) &
        bind(c)
      import
      type(c_ptr), value :: design, options
      type(c_ptr), intent(in) :: paths(*)
      integer(c_int64_t), value :: count
      type(c_ptr), intent(out) :: report, error
    end function

    integer(c_int32_t) function tenon_model_report(model, options, report, error) bind(c)
      import
      type(c_ptr), value :: model, options
      type(c_ptr), intent(out) :: report, error
    end function

    integer(c_int32_t) function tenon_fit_report(fit, options, report, error) bind(c)
      import
      type(c_ptr), value :: fit, options
      type(c_ptr), intent(out) :: report, error
    end function

    integer(c_int32_t) function tenon_fit_check(fit, check, options, report, error) bind(c)
      import
      type(c_ptr), value :: fit, options
      character(kind=c_char), intent(in) :: check(*)
      type(c_ptr), intent(out) :: report, error
    end function

    integer(c_int32_t) function tenon_fit_predict(fit, tables, count, options, report, error) &
        bind(c)
      import
      type(c_ptr), value :: fit, options
      type(c_ptr), intent(in) :: tables(*)
      integer(c_int64_t), value :: count
      type(c_ptr), intent(out) :: report, error
    end function

    integer(c_int32_t) function tenon_fit_score(fit, tables, count, options, report, error) &
        bind(c)
      import
      type(c_ptr), value :: fit, options
      type(c_ptr), intent(in) :: tables(*)
      integer(c_int64_t), value :: count
      type(c_ptr), intent(out) :: report, error
    end function

    integer(c_int32_t) function tenon_fit_rank(fits, names, count, options, report, error) bind(c)
      import
      type(c_ptr), intent(in) :: fits(*), names(*)
      integer(c_int64_t), value :: count
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: report, error
    end function

    integer(c_int32_t) function tenon_comparison_report(comparison, options, report, error) &
        bind(c)
      import
      type(c_ptr), value :: comparison, options
      type(c_ptr), intent(out) :: report, error
    end function

    integer(c_int32_t) function tenon_report_table(report, part, table, error) bind(c)
      import
      type(c_ptr), value :: report
      character(kind=c_char), intent(in) :: part(*)
      type(c_ptr), intent(out) :: table, error
    end function

    integer(c_int32_t) function tenon_report_render(report, part, format, text, error) bind(c)
      import
      type(c_ptr), value :: report, part
      character(kind=c_char), intent(in) :: format(*)
      type(c_ptr), intent(out) :: text, error
    end function

    integer(c_int32_t) function tenon_report_write(report, part, format, path, error) bind(c)
      import
      type(c_ptr), value :: report, part
      character(kind=c_char), intent(in) :: format(*), path(*)
      type(c_ptr), intent(out) :: error
    end function
  end interface
end module tenon_c
