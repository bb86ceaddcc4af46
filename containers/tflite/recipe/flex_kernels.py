"""Usage: flex_kernels.py MODEL...

Asks the published wheel's registry for the kernel of each Flex op, which upstream asks a host build of TensorFlow.
It prints JSON: the ops with their kernels' classes, the ops that the wheel doesn't know, and the registration header.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import record
from flatbuffers import flexbuffers
from google.protobuf.message import DecodeError
from tensorflow.core.framework.node_def_pb2 import NodeDef
from tensorflow.python.framework import dtypes, op_def_registry, versions
from tensorflow.python.tools.selective_registration_header_lib import get_header_from_ops_and_kernels
from tensorflow.python.util._pywrap_kernel_registry import TryFindKernelClass

# The runtime's own files register kernels for these, and it logs an error for each whose op is left out.
_RUNTIME_OPS = ("UnwrapDatasetVariant", "WrapDatasetVariant")
# Functions and datasets make graphs at run time, which have these though the model doesn't. Upstream's build aborts.
_GRAPH_KERNELS = (("Const", "ConstantOp"), ("Identity", "IdentityOp"), ("NoOp", "NoOp"))


def flex_nodes(path: Path) -> Iterator[NodeDef]:
    with record.reading(path) as model:
        for subgraph in map(model.Subgraphs, range(model.SubgraphsLength())):
            for operator in map(subgraph.Operators, range(subgraph.OperatorsLength())):
                name = (model.OperatorCodes(operator.OpcodeIndex()).CustomCode() or b"").decode()
                if name.startswith(record.FLEX):
                    try:
                        # The library takes a string for UTF-8, and a NodeDef is not.
                        options = flexbuffers.GetRoot(operator.CustomOptionsAsNumpy().tobytes()).AsVector
                        yield NodeDef.FromString(bytes(options[1].AsStringBytes))
                    except DecodeError:
                        raise ValueError(f"the options of {name} are damaged") from None


def described(node: NodeDef) -> str:
    types = [f"{name}={dtypes.as_dtype(value.type).name}" for name, value in sorted(node.attr.items()) if value.type]
    return f"{record.FLEX}{node.op}" + (f" with {', '.join(types)}" if types else "")


def main(paths: list[Path]) -> None:
    kernels: dict[tuple[str, str], str] = {}
    unknown: dict[str, str] = {}
    makes_graphs = False
    for path in paths:
        for node in flex_nodes(path):
            makes_graphs |= any(value.func.name or value.list.func for value in node.attr.values())
            makes_graphs |= "Dataset" in node.op or "Iterator" in node.op
            if node.op in _RUNTIME_OPS:
                continue
            if not (definition := op_def_registry.get(node.op)):
                unknown[node.op] = f"{record.FLEX}{node.op} of {path}"
                continue
            node.device = "/CPU:0"
            for attribute in definition.attr:
                if attribute.name not in node.attr and attribute.HasField("default_value"):
                    node.attr[attribute.name].CopyFrom(attribute.default_value)
            kernels[node.op, TryFindKernelClass(node.SerializeToString()).decode()] = f"{described(node)} of {path}"
    if makes_graphs:
        kernels = {(op, kernel): f"{op} of the models' graphs" for op, kernel in _GRAPH_KERNELS} | kernels
    registered = {*kernels, *((op, "in the runtime") for op in _RUNTIME_OPS)}
    answer = {
        "kernels": [{"op": op, "kernel": kernel, "use": use} for (op, kernel), use in sorted(kernels.items())],
        "runtime_ops": _RUNTIME_OPS,
        "custom_ops": unknown,
        "version": versions.VERSION,
        "header": get_header_from_ops_and_kernels(registered, False),
    }
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
