"""Proves from a model's graph which outputs have shapes that the inputs' shapes decide.

Only such an output can be bound beforehand. A declared shape is no proof, since models get those
wrong, and a run that finds its output too small has failed after it has had its effects.
"""

from __future__ import annotations

from collections.abc import Collection

from devmem.ort._onnx import wire

# A larger model takes long to read, and its runs gain nothing that could be measured.
LARGEST_MODEL = 4 * 2**20
_MOST_NODES = 2000

# The operators whose output shapes are predictable. Each maps to the inputs whose values also
# affect those shapes, such as Reshape's second. Random operators and loops are left out.
PREDICTABLE: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(
        """Abs Acos Acosh Add And ArgMax ArgMin Asin Asinh Atan Atanh AveragePool BatchNormalization
        BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor Cast CastLike Ceil Celu Clip Concat
        Constant Conv ConvInteger ConvTranspose Cos Cosh CumSum DepthToSpace DequantizeLinear Det
        Div DynamicQuantizeLinear Einsum Elu Equal Erf Exp EyeLike Flatten Floor GRU Gather
        GatherElements GatherND Gelu Gemm GlobalAveragePool GlobalMaxPool Greater GreaterOrEqual
        GroupNormalization HardSigmoid HardSwish Hardmax Identity InstanceNormalization IsInf IsNaN
        LRN LSTM LayerNormalization LeakyRelu Less LessOrEqual Log LogSoftmax LpNormalization MatMul
        MatMulInteger Max MaxPool Mean Min Mish Mod Mul Neg Not Or PRelu Pow QLinearConv
        QLinearMatMul QuantizeLinear RNN Reciprocal Relu Round ScatterElements ScatterND Selu Shape
        Sigmoid Sign Sin Sinh Size Softmax Softplus Softsign SpaceToDepth Sqrt Sub Sum Tan Tanh
        Transpose Trilu Where Xor
        ai.onnx.ml.ArrayFeatureExtractor ai.onnx.ml.Binarizer ai.onnx.ml.Imputer
        ai.onnx.ml.LabelEncoder ai.onnx.ml.LinearClassifier ai.onnx.ml.LinearRegressor
        ai.onnx.ml.Normalizer ai.onnx.ml.OneHotEncoder ai.onnx.ml.SVMClassifier
        ai.onnx.ml.SVMRegressor ai.onnx.ml.Scaler ai.onnx.ml.TreeEnsembleClassifier
        ai.onnx.ml.TreeEnsembleRegressor""".split(),  # noqa: SIM905
        (),
    ),
    **dict.fromkeys(
        """Expand OneHot ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean
        ReduceMin ReduceProd ReduceSum ReduceSumSquare Reshape Split Squeeze Tile TopK
        Unsqueeze""".split(),  # noqa: SIM905
        (1,),
    ),
    "ConstantOfShape": (0,),
    "Pad": (1, 3),
    "Range": (0, 1, 2),
    "Resize": (1, 2, 3),
    "Slice": (1, 2, 3, 4),
}


def prove(model: bytes, inputs: Collection[str], constants: Collection[str] = ()) -> set[str]:
    """The tensors whose shapes follow from those of `inputs`, and the values of `constants`.

    `inputs` are all that a run can give.
    """
    try:
        (graph,) = wire.parse(model).get(wire.MODEL_GRAPH, [])
        return _follow(wire.parse(graph), {"", *inputs}, {"", *constants})[0]
    except (ValueError, RecursionError):  # the library's own format, for one
        return set()


def _follow(graph: wire.Message, fixed: set[str], known: set[str]) -> tuple[set[str], set[str]]:
    """Extends `fixed`, the tensors whose shapes are decided, and `known`, whose values are too."""
    weights = {*wire.names(graph, wire.GRAPH_INITIALIZER, wire.TENSOR_NAME)}
    fixed, known = fixed | weights, known | (weights - fixed)
    for node in map(wire.parse, graph.get(wire.GRAPH_NODE, [])[:_MOST_NODES]):
        operands, results = wire.texts(node, wire.NODE_INPUT), wire.texts(node, wire.NODE_OUTPUT)
        operator = wire.operator(node)
        deciding = PREDICTABLE.get(operator)
        if operator == "If" and known.issuperset(operands):
            _follow_branches(node, results, fixed, known)
        elif (
            deciding is not None
            and fixed.issuperset(operands)
            and all(operands[it] in known for it in deciding if it < len(operands))
        ):
            fixed.update(results)
            if operator in ("Shape", "Size") or known.issuperset(operands):
                known.update(results)
    return fixed, known


def _follow_branches(
    node: wire.Message, results: list[str], fixed: set[str], known: set[str]
) -> None:
    """Every run takes the same branch, so what holds of both branches holds of the results."""
    attributes = map(wire.parse, node.get(wire.NODE_ATTRIBUTE, ()))
    first, second = (wire.parse(g) for it in attributes for g in it.get(wire.ATTRIBUTE_GRAPH, ()))
    proved = [_follow(it, fixed, known) for it in (first, second)]
    outputs = [wire.names(it, wire.GRAPH_OUTPUT, wire.VALUE_NAME) for it in (first, second)]
    for outer, in_first, in_second in zip((fixed, known), *proved):
        outer.update(
            result
            for result, one, other in zip(results, *outputs)
            if one in in_first and other in in_second
        )
