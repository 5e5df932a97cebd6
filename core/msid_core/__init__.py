"""Who is speaking when two people talk at once.

>>> bank = msid_core.enrol("speakers", "my.bank")
>>> msid_core.identify("mixture.wav", bank).speakers

Names load on first use, so that importing one light module doesn't import them all. `__init__.pyi` lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
