"""An adversarial verifier for mistake bounds in online strategic classification."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
