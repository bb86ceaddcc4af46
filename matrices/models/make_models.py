"""Writes the two sample models of the TFLite matrix: small, seeded, and untrained.

Run it with the `ai-edge-litert` package installed: `python make_models.py`.
"""

from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema


class Model:
    """A model of float tensors, with one subgraph for each signature."""

    def __init__(self) -> None:
        self.root = schema.ModelT()
        self.root.version = 3
        self.root.buffers = [schema.BufferT()]
        self.root.operatorCodes, self.root.subgraphs, self.root.signatureDefs = [], [], []
        self.random = np.random.default_rng(0)

    def begin(self, shape: list[int]) -> int:
        self.graph = schema.SubGraphT()
        self.graph.tensors, self.graph.operators = [], []
        self.root.subgraphs.append(self.graph)
        self.graph.inputs = [self.tensor(shape)]
        return int(self.graph.inputs[0])

    def tensor(self, shape: list[int], buffer: int = 0) -> int:
        tensor = schema.TensorT()
        tensor.name, tensor.shape, tensor.buffer = f"t{len(self.graph.tensors)}", shape, buffer
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def weights(self, *shape: int) -> int:
        buffer = schema.BufferT()
        buffer.data = self.random.uniform(-1, 1, shape).astype("<f4").ravel().view(np.uint8)
        self.root.buffers.append(buffer)
        return self.tensor(list(shape), len(self.root.buffers) - 1)

    def op(self, name: str, inputs: list[int], shape: list[int], options: str = "", **values: Any) -> int:
        number = getattr(schema.BuiltinOperator, name)
        if number not in self.op_numbers():
            code = schema.OperatorCodeT()
            code.builtinCode = code.deprecatedBuiltinCode = number
            self.root.operatorCodes.append(code)
        operator = schema.OperatorT()
        operator.opcodeIndex = self.op_numbers().index(number)
        operator.inputs, operator.outputs = inputs, [self.tensor(shape)]
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options)
            operator.builtinOptions = getattr(schema, options + "T")()
            vars(operator.builtinOptions).update(values)
        self.graph.operators.append(operator)
        return int(operator.outputs[0])

    def op_numbers(self) -> list[int]:
        return [code.builtinCode for code in self.root.operatorCodes]

    def end(self, signature: str, output: int) -> None:
        self.graph.outputs = [output]
        definition = schema.SignatureDefT()
        definition.signatureKey = signature
        definition.subgraphIndex = len(self.root.subgraphs) - 1
        definition.inputs, definition.outputs = [schema.TensorMapT()], [schema.TensorMapT()]
        definition.inputs[0].name, definition.inputs[0].tensorIndex = "x", self.graph.inputs[0]
        definition.outputs[0].name, definition.outputs[0].tensorIndex = "y", output
        self.root.signatureDefs.append(definition)

    def save(self, name: str) -> None:
        builder = flatbuffers.Builder()
        builder.Finish(self.root.Pack(builder), file_identifier=b"TFL3")
        Path(__file__).with_name(name).write_bytes(builder.Output())


def classifier() -> Model:
    model = Model()
    image = model.begin([1, 8, 8, 1])
    filters = [image, model.weights(4, 3, 3, 1), model.weights(4)]
    features = model.op("CONV_2D", filters, [1, 8, 8, 4], "Conv2DOptions", strideW=1, strideH=1)
    window = {"strideW": 8, "strideH": 8, "filterWidth": 8, "filterHeight": 8}
    pooled = model.op("AVERAGE_POOL_2D", [features], [1, 1, 1, 4], "Pool2DOptions", **window)
    model.end("classify", model.op("SOFTMAX", [pooled], [1, 1, 1, 4], "SoftmaxOptions", beta=1.0))
    return model


def autoencoder() -> Model:
    """Two signatures, and an op that the classifier lacks."""
    model = Model()
    for signature, width, next_width, activation in [("encode", 16, 4, "TANH"), ("decode", 4, 16, "LOGISTIC")]:
        layer = [model.begin([1, width]), model.weights(next_width, width), model.weights(next_width)]
        dense = model.op("FULLY_CONNECTED", layer, [1, next_width], "FullyConnectedOptions")
        model.end(signature, model.op(activation, [dense], [1, next_width]))
    return model


if __name__ == "__main__":
    classifier().save("classifier.tflite")
    autoencoder().save("autoencoder.tflite")
