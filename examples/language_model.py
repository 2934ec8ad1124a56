"""Train a small language model on the problems with TRL's GRPO, and score it.

    pip install trl
    blackhole dataset pencil --stage 12-19 --decisive --positions 200 --out problems.jsonl
    python examples/language_model.py problems.jsonl runs/model
    blackhole bench pencil examples/language_model.py:make_agent:model=runs/model --positions 50

The first run downloads the model. Three steps show that the parts fit, and teach it nothing.
"""

import sys

from datasets import load_dataset
from transformers import pipeline
from trl import GRPOConfig, GRPOTrainer

from blackhole_rl.text import TextAgent, reward

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LONGEST_REPLY = 8  # tokens

# So small a model rambles, and earns no reward at all, unless it is first shown an answer's form.
FIRST_EXCHANGE = [
    {
        "role": "user",
        "content": "Legal moves: x, y\n\n"
        'End your reply with the letter of one legal move, in the form "Answer: <letter>".',
    },
    {"role": "assistant", "content": "Answer: y"},
]


def make_agent(model=MODEL):
    """An agent that asks a model, named as on the hub or by its folder, eight positions at once."""
    generate = pipeline("text-generation", model, dtype="float32")
    generate.tokenizer.padding_side = "left"

    def complete(chats):
        outputs = generate(
            [FIRST_EXCHANGE + chat for chat in chats],
            batch_size=len(chats),
            max_new_tokens=LONGEST_REPLY,
            do_sample=False,
            return_full_text=False,
        )
        return [output[0]["generated_text"] for output in outputs]

    return TextAgent(complete, batch_size=8)


def train(problems, out):
    dataset = load_dataset("json", data_files=problems, split="train")
    dataset = dataset.map(lambda row: {"prompt": FIRST_EXCHANGE + row["prompt"]})
    config = GRPOConfig(
        output_dir=out,
        max_steps=3,
        num_generations=4,
        per_device_train_batch_size=4,
        max_completion_length=LONGEST_REPLY,
        logging_steps=1,
        save_strategy="no",
        activation_checkpointing=False,
        use_cpu=True,
        bf16=False,
    )
    trainer = GRPOTrainer(MODEL, reward_funcs=reward, args=config, train_dataset=dataset)
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    problems, out = sys.argv[1:]
    train(problems, out)
