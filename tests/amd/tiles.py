def tile(name, rows, columns, element):
    """IR for `%NAME_at`, the pointers of a row-major tile at `%NAME_base`."""
    ints, pointers = f"tensor<{rows}x{columns}xi32>", f"tensor<{rows}x{columns}x!tt.ptr<{element}>>"
    return f"""
  %{name}0 = tt.make_range {{start = 0 : i32, end = {rows * columns} : i32}} : tensor<{rows * columns}xi32>
  %{name}1 = tt.reshape %{name}0 : tensor<{rows * columns}xi32> -> {ints}
  %{name}2 = tt.splat %{name}_base : !tt.ptr<{element}> -> {pointers}
  %{name}_at = tt.addptr %{name}2, %{name}1 : {pointers}, {ints}"""
