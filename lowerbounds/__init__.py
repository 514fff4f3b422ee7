"""An adversarial verifier for mistake bounds in online strategic classification."""

import lazy_loader

from lowerbounds.core import display as _display

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _markup(value: object) -> str | None:
    from lowerbounds.views.notebook import markup

    return markup(value)


_display.markup = _markup
