"""C source with initial-exec thread-local data."""

INITIAL_EXEC = '__attribute__((tls_model("initial-exec")))'


def initial_exec(size, function="value", alignment=1):
    """`function()` gives 42, by way of `size` such bytes."""
    data = f"static __thread volatile char data[{size}] {INITIAL_EXEC} __attribute__((aligned({alignment})));"
    return f"{data} int {function}(void) {{ data[0] = 42; return data[0]; }}"
