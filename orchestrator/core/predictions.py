"""What `inspect` finds. A prediction has the signature that the device's log would get."""

from dataclasses import dataclass

ERROR, WARNING = "error", "warning"


@dataclass(frozen=True)
class Prediction:
    signature: str
    severity: str
    library: str | None
    abi: str | None
    detail: str
    symbols: tuple[str, ...] = ()
    """All the symbols, ops, classes or methods concerned; `detail` names only the first few."""
    api: int | None = None
    """The lowest Android API level on which the problem is gone."""
    others: tuple[str, ...] = ()
    """Further libraries with the same problem."""

    @property
    def placed(self) -> str:
        """The detail, after its library and ABI."""
        place = " ".join(filter(None, [self.library, self.abi and f"({self.abi})"]))
        return f"{place}: {self.detail}" if place else self.detail

    def __str__(self) -> str:
        return f"{self.severity} {self.signature}: {self.placed}"
