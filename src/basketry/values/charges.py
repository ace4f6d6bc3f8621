"""The names of order lines that are charges and no products, such as postage."""

from basketry.model.arrays import Flags, Texts, to_numpy

_SPEED = "(standard|express|next day|same day|home|free|flat rate|local|international|economy) "
_CARRIAGE = "shipping|delivery|carriage|freight|postage"
# Each must be the whole name, since a shipping box and a baby carriage are products.
_CHARGES = (
    r"(\S+ )?postage",
    rf"({_SPEED})*({_CARRIAGE})( (and|&) (handling|packing|packaging))?",
    rf"({_CARRIAGE}|handling|service|packing|bank|card|payment) (fee|charge|cost|surcharge)s?",
    "tip|gratuity|surcharge",
    "versand(kosten)?|frais de (port|livraison)|(gastos de )?env[ií]o|frete|taxa de entrega",
    "spese di spedizione|verzendkosten|ongkir|ongkos kirim|доставка|送料|运费|運費|배송비",
)


def are_charges(names: Texts) -> Flags:
    """A name may have a code after it, in brackets."""
    import pyarrow.compute as pc

    pattern = rf"^({'|'.join(_CHARGES)})( \(.*\))?$"
    found = pc.match_substring_regex(names.to_arrow(), pattern, ignore_case=True)
    flags: Flags = to_numpy(found.cast("uint8")) > 0
    return flags
