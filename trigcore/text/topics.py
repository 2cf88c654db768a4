"""The native code of topic models and subword vectors."""

from trigcore_native.lda import infer as infer_topics
from trigcore_native.lda import sweep as sweep_topics
from trigcore_native.subwords import buckets as subword_buckets

__all__ = ["infer_topics", "subword_buckets", "sweep_topics"]
