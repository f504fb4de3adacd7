"""What the llama.cpp server's own routes answer."""

from typing import Annotated, Any

import msgspec

from practicum.chat.reply import EPOCH
from practicum.chat.text import BYTES_PER_TOKEN
from practicum.providers.api import to_json
from practicum.providers.body import Body
from practicum.providers.llama_cpp.chat import BUILD, LlamaChat
from practicum.providers.provider import ServedModel

_ABILITIES = (
    "object_arguments",
    "parallel_tool_calls",
    "preserve_reasoning",
    "string_content",
    "system_role",
    "tool_calls",
    "tools",
    "typed_content",
)


def models(served: ServedModel) -> bytes:
    alias, context_limit = served.name, served.context.limit
    details: dict[str, Any] = dict.fromkeys(
        ("parent_model", "family", "parameter_size", "quantization_level"), ""
    )
    listed = dict.fromkeys(("modified_at", "size", "digest", "description", "parameters"), "") | {
        "name": alias,
        "model": alias,
        "type": "model",
        "tags": [""],
        "capabilities": ["completion"],
        "details": details | {"format": "gguf", "families": [""]},
    }
    meta = dict.fromkeys(("vocab_type", "n_vocab", "n_embd", "n_params", "size"), 0)
    model = {
        "id": alias,
        "aliases": [alias],
        "tags": [],
        "object": "model",
        "created": EPOCH,
        "owned_by": "llamacpp",
        "meta": meta | {"n_ctx": context_limit, "n_ctx_train": context_limit},
    }
    return to_json({"models": [listed], "object": "list", "data": [model]})


def props(served: ServedModel) -> bytes:
    alias, context_limit = served.name, served.context.limit
    switches = ("endpoint_slots", "endpoint_props", "endpoint_metrics", "ui", "webui")
    return to_json(
        {
            "default_generation_settings": {"params": {"n_predict": -1}, "n_ctx": context_limit},
            "total_slots": 1,
            "model_alias": alias,
            "model_path": f"{alias}.gguf",
            "modalities": {"vision": False, "audio": False},
            "media_marker": "<__media__>",
            **dict.fromkeys((*switches, "is_sleeping", "cors_proxy_enabled"), False),
            "ui_settings": {},
            "webui_settings": {},
            "chat_template": "",
            "chat_template_caps": {f"supports_{name}": True for name in _ABILITIES},
            "bos_token": "<s>",
            "eos_token": "</s>",
            "build_info": BUILD,
        }
    )


class _Tokenize(msgspec.Struct):
    content: str = ""
    with_pieces: bool = False


class _Detokenize(msgspec.Struct):
    tokens: list[Annotated[int, msgspec.Meta(ge=0, le=2**33)]] = msgspec.field(default_factory=list)


def tokenize(body: Body) -> bytes:
    """A token's id is its bytes after a leading 1, so no vocabulary is needed to reverse it."""
    sent = body.read(_Tokenize)
    data = sent.content.encode()
    pieces = [data[at : at + BYTES_PER_TOKEN] for at in range(0, len(data), BYTES_PER_TOKEN)]
    ids = [int.from_bytes(b"\1" + piece) for piece in pieces]
    if not sent.with_pieces:
        return to_json({"tokens": ids})
    shown = [piece.decode() if _is_text(piece) else list(piece) for piece in pieces]
    return to_json({"tokens": [{"id": i, "piece": p} for i, p in zip(ids, shown, strict=True)]})


def detokenize(body: Body) -> bytes:
    data = b"".join(token.to_bytes(5).lstrip(b"\0")[1:] for token in body.read(_Detokenize).tokens)
    return to_json({"content": data.decode(errors="replace")})


def _is_text(piece: bytes) -> bool:
    return piece.decode(errors="ignore").encode() == piece


def apply_template(body: Body) -> bytes:
    """In ChatML, the commonest template."""
    turns = [
        f"{item.role}\n{item.content}<|im_end|>\n" for item in LlamaChat("").decode(body).messages
    ]
    return to_json({"prompt": "".join(f"<|im_start|>{turn}" for turn in (*turns, "assistant\n"))})
