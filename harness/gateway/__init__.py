"""The gateway: it holds the key, relays a runtime's model calls, meters them and records them."""

from .gateway import Gateway, check_budget

__all__ = ["Gateway", "check_budget"]
