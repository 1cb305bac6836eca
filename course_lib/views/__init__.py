"""Pictures and widgets of a Run. Text from a model or a tool always stays text in them."""

from ..pictures.charts import line_plot
from ..pictures.drafts import drafts_picture
from ..pictures.plans import plan_picture
from ..pictures.rows import conversation, table
from ..pictures.tree import tree_picture
from .attacking import attack_lab
from .choosing import chooser
from .method_widgets import drafts_lab, plan_lab, tree_lab
from .react_widgets import fault_lab, step_through, you_are_the_model
from .updating import live

__all__ = [
    "attack_lab",
    "chooser",
    "conversation",
    "drafts_lab",
    "drafts_picture",
    "fault_lab",
    "line_plot",
    "live",
    "plan_lab",
    "plan_picture",
    "step_through",
    "table",
    "tree_lab",
    "tree_picture",
    "you_are_the_model",
]
