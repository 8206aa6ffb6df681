from bl_verify import audit

FOUR_FIFTHS = "positive_rate_ratio >= 0.8"


def table_of(**groups):
    """Each group as its rows predicted positive, and its size."""
    rows = [(name, int(at < k)) for name, (k, size) in groups.items() for at in range(size)]
    return dict(zip("gp", zip(*rows, strict=True), strict=True))


def parsed(text):
    """A table from its lines, separated by slashes."""
    header, *rows = (line.split(",") for line in text.split(" / "))
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def audited(table, **options):
    return audit(table, **{"group": "g", "prediction": "p"} | options)


def said(result):
    return " ".join(str(result).split())
