"""A label is a row of probabilities, for FIELDS, in which sentiment and emotion agree."""

import numpy as np
from corpora import SENTIMENT_OF

EMOTIONS = ["neutral", "happiness", "anger", "sadness", "fear", "surprise"]
SENTIMENTS = ["negative", "neutral", "positive"]
FIELDS = [f"pred_emotion_p_{c}" for c in EMOTIONS] + [f"pred_sentiment_p_{c}" for c in SENTIMENTS]

#: [emotions without surprise, sentiments]
_IMPLIES = np.array([[SENTIMENT_OF[e] == s for s in SENTIMENTS] for e in EMOTIONS[:-1]], np.float32)


def implied_sentiment(emotions: np.ndarray) -> np.ndarray:
    sums = (emotions[:, :-1] + 1e-4) @ _IMPLIES
    return sums / sums.sum(axis=1, keepdims=True)


def consistent(probabilities: np.ndarray) -> np.ndarray:
    """[posts, FIELDS], before and after."""
    feeling, surprise, sentiment = np.split(probabilities + 1e-4, [5, 6], axis=1)
    sentiment /= sentiment.sum(axis=1, keepdims=True)
    # The likeliest emotion of each sentiment gets that sentiment's probability. With plain sums,
    # three weak negative emotions would outvote happiness as a sentiment, but not as an emotion.
    strongest = (feeling[:, :, None] * _IMPLIES).max(axis=1)
    feeling = feeling * ((sentiment / strongest) @ _IMPLIES.T)
    feeling *= (1 - surprise) / feeling.sum(axis=1, keepdims=True)
    return np.hstack([feeling, surprise, sentiment])
