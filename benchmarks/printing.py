"""Results as the Markdown tables that the docs show."""


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*titles):
    print_row(*titles)
    print("|---" * len(titles) + "|")


def print_race(work, ours, against, theirs):
    """Our seconds beside those of what the work is measured against."""
    print_row(work, ms(ours), against, ms(theirs), speed_ratio(ours, theirs))


def print_growth(work, of_all_rows, of_a_tenth):
    ratio = of_all_rows / of_a_tenth
    print_row(work, ms(of_all_rows), "a tenth of the rows", ms(of_a_tenth), f"{ratio:.1f}×")


def speed_ratio(ours, theirs):
    if ours < theirs:
        return f"{theirs / ours:.1f}× faster"
    return f"{ours / theirs:.1f}× its time"


def ms(seconds):
    return f"{seconds * 1000:,.1f} ms"


def megabytes(n_bytes, digits=0):
    return f"{n_bytes / 1e6:,.{digits}f} MB"
