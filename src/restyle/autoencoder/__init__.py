"""The syntax-guided style autoencoder. Importing this package registers it with transformers' Auto classes."""

from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM, AutoProcessor

from restyle.autoencoder.configuration import SyntaxGuidedStyleAEConfig
from restyle.autoencoder.modeling import SyntaxGuidedStyleAE
from restyle.autoencoder.processing import SyntaxGuidedStyleAEProcessor

__all__ = ["SyntaxGuidedStyleAE", "SyntaxGuidedStyleAEConfig", "SyntaxGuidedStyleAEProcessor"]

AutoConfig.register(SyntaxGuidedStyleAEConfig.model_type, SyntaxGuidedStyleAEConfig)
AutoModel.register(SyntaxGuidedStyleAEConfig, SyntaxGuidedStyleAE)
AutoModelForSeq2SeqLM.register(SyntaxGuidedStyleAEConfig, SyntaxGuidedStyleAE)
AutoProcessor.register(SyntaxGuidedStyleAEConfig, SyntaxGuidedStyleAEProcessor)
