"""A stand-in for a GPU. Its tensors are the CPU's with a mark, and it refuses what CUDA refuses."""

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

# Any name will do that torch can parse, and for which transformers needs no backend.
DEVICE = torch.device("mps", 0)
CROSS_DEVICES = {"copy_", "__set__", "_has_compatible_shallow_copy_type", "_parse_to", "backward"}


def is_there(tensor):
    return hasattr(tensor.untyped_storage(), "is_on_second_device")


def marked(result):
    for each in (result,) if isinstance(result, Tensor) else tree_leaves(result):
        if isinstance(each, Tensor):
            each.untyped_storage().is_on_second_device = True
    return result


class SecondDevice(TorchFunctionMode):
    operations = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        if name == "__get__":
            value = function(*args)
            if isinstance(value, torch.device | Tensor) and is_there(args[0]):
                return marked(value) if isinstance(value, Tensor) else DEVICE
            return value
        if name in ("to", "cpu"):
            return self._move(args[0], args[1:] if name == "to" else ("cpu",), kwargs)
        if name in CROSS_DEVICES:
            return function(*args, **kwargs)
        if name == "grad":
            pairs = zip(function(*args, **kwargs), args[1], strict=True)
            return tuple(marked(grad) if is_there(each) else grad.clone() for grad, each in pairs)
        if kwargs.get("device") is not None:
            there = torch.device(kwargs["device"]).type == DEVICE.type
            result = function(*args, **kwargs | {"device": "cpu"} if there else kwargs)
            return marked(result.clone()) if there else result
        given = (*args, *kwargs.values())
        flat = (x for each in given for x in (each if isinstance(each, list | tuple) else (each,)))
        tensors = [each for each in flat if isinstance(each, Tensor)]
        if not any(map(is_there, tensors)):
            return function(*args, **kwargs)
        if name in ("numpy", "__array__"):
            raise TypeError("A tensor on the second device cannot become an array.")
        # Single numbers may come from the CPU, and so may the indices into a device's tensor.
        is_indexed = name in ("__getitem__", "__setitem__") and is_there(args[0])
        if any(each.ndim and not is_there(each) for each in tensors) and not is_indexed:
            raise RuntimeError(f"{name} expected all tensors to be on the same device.")
        self.operations += 1
        return marked(function(*args, **kwargs))

    def _move(self, tensor, args, kwargs):
        options = {key: value for key, value in kwargs.items() if key != "copy"}
        device, dtype, *_ = torch._C._nn._parse_to(*args, **options)
        if args and isinstance(args[0], Tensor):
            there = is_there(args[0])
        else:
            there = device.type == DEVICE.type if device else is_there(tensor)
        copy = kwargs.get("copy", False) or there != is_there(tensor)
        moved = tensor.to(dtype or tensor.dtype, copy=copy)
        return marked(moved) if there else moved
