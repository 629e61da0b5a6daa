"""The base of Rows: a Sequence to everyone but the constructor of Polars' DataFrame.

That constructor takes the items of any Sequence for columns, and asks for an Arrow stream only otherwise. Yet
`random.sample`, pandas and users' own checks need a Sequence. A subclass could not deny being one, so this class is
none, and claims to be through `__class__`.
"""

import sys
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    RowSequence = Sequence
else:

    class RowSequence(Collection):
        __abc_tpflags__ = 1 << 5  # Py_TPFLAGS_SEQUENCE, for the patterns of `match`.
        __reversed__ = Sequence.__reversed__
        count = Sequence.count
        index = Sequence.index

        @property
        def __class__(self) -> type:
            asker = sys._getframe(1)
            if asker.f_code.co_name != "__instancecheck__" or asker.f_back is None:
                return type(self)
            return type(self) if asker.f_back.f_globals.get("__name__") == "polars.dataframe.frame" else Sequence
