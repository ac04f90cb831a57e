"""The shape of a graph file."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

FORMAT_VERSION = 1

Name = Annotated[str, StringConstraints(pattern=r"^[^\W\d][\w-]*$")]
#: A slash appears when a graph is saved with its subgraphs written out.
NodeName = Annotated[str, StringConstraints(pattern=r"^[^\W\d][\w/-]*$")]
Source = str | list[str] | dict[str, str | None] | None


class NodeSpec(BaseModel):
    model_config = ConfigDict(extra="forbid")

    use: str | None = Field(None, description="A node type, a graph's name, or a graph file.")
    wires: dict[str, Source] | None = Field(None, alias="in", description="A source per port.")
    parameters: dict[str, Any] | None = Field(None, alias="with", description="Parameters.")


class InputSpec(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: str | None = None


class GraphSpec(BaseModel):
    """A Tectum graph."""

    model_config = ConfigDict(extra="forbid", title="Tectum graph")

    version: Literal[1] = 1
    about: str = Field("", description="One line on what the graph does.")
    extends: str | None = Field(None, description="The graph to start from: a name or a file.")
    inputs: dict[Name, str | InputSpec | None] = {}
    nodes: dict[NodeName, NodeSpec | None] = {}
    outputs: dict[Name, str | None] = Field({}, description="What a run gives and writes.")
    keep: dict[NodeName, str | None] = Field({}, description="Wires to store, and to judge from.")
    report: dict[str, str | None] = Field({}, description="More for the report, by caption.")
