"""A Telegram bot that remembers: TELEGRAM_TOKEN=... python telegram_bot.py [PERSONA_FILE]"""

import os
import sys
from pathlib import Path

from telegram import Update
from telegram.constants import MessageLimit
from telegram.ext import Application, CommandHandler, ContextTypes, MessageHandler, filters

from gieok.agent import Agent, read_persona

persona = read_persona(sys.argv[1]) if sys.argv[1:] else "I'm Hana. I bake bread for a living."
agent = Agent(persona, Path("telegram.db"))


def user_of(update: Update) -> str:
    # With the chat in it, what someone said in private cannot come up in a group.
    return f"{update.effective_chat.id}:{update.effective_user.id}"


async def answer(update: Update, _: ContextTypes.DEFAULT_TYPE) -> None:
    reply = await agent.areply(
        update.message.text,
        user=user_of(update),
        id=str(update.message.id),  # Telegram may deliver a message twice
        persona=agent.persona.for_user(update.effective_user.first_name),
    )
    await update.message.reply_text(reply.text[: MessageLimit.MAX_TEXT_LENGTH])


async def start(update: Update, _: ContextTypes.DEFAULT_TYPE) -> None:
    await agent.anew_conversation(user=user_of(update))
    greeting = agent.greeting(user=update.effective_user.first_name)
    await update.message.reply_text(greeting or "Say something. /forget erases what you said.")


async def forget(update: Update, _: ContextTypes.DEFAULT_TYPE) -> None:
    await agent.memory.aforget(user=user_of(update))
    await update.message.reply_text("All that you said in this chat is erased.")


api = os.environ.get("TELEGRAM_API", "https://api.telegram.org/bot")
bot = Application.builder().token(os.environ["TELEGRAM_TOKEN"]).base_url(api)
application = bot.concurrent_updates(8).build()
new = filters.UpdateType.MESSAGE  # an edit or a channel's post is not one
application.add_handler(CommandHandler("start", start, new))
application.add_handler(CommandHandler("forget", forget, new))
application.add_handler(MessageHandler(new & filters.TEXT & ~filters.COMMAND, answer))
with agent:
    application.run_polling()
