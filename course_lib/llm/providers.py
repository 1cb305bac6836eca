"""How model servers differ. A new quirk, or a new wording of an error, is a row of providers.toml."""

from ..storage import table_beside

PROVIDERS = table_beside(__file__)
