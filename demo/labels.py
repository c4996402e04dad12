"""The page's words, in each language."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Labels:
    intro: str = (
        "A chat partner that remembers you, on this machine. Tell it something about yourself, "
        "press **New conversation**, and ask about it."
    )
    chat: str = "Chat"
    message: str = "Message"
    message_hint: str = "Say something"
    examples: tuple[str, ...] = ("I adopted a cat called Miso.", "What's my cat's name?")
    try_one: str = "Try one"
    new_conversation: str = "New conversation"
    retry: str = "Retry"
    undo: str = "Undo"
    clear: str = "Clear and forget"
    memories_used: str = "Memories used"
    memories_to_come: str = "The memories behind each reply will show here."
    no_memory_used: str = "No memory was used."
    candidates: str = "Candidates for the last reply"
    scores: str = "rank {:.2f} · likelihood {:.2f} · fit to the chat {:.2f}"
    no_rival: str = "No other came close."
    no_candidates: str = "The ranked candidates behind a reply will show here."

    user: str = "User"
    user_hint: str = "Each user has a memory of their own."
    character: str = "Talk to"
    character_hint: str = "Each remembers only what it was told."
    unnamed: str = "Default"
    persona: str = "Persona"
    persona_hint: str = "Edit it freely: it applies from the next reply."
    upload_persona: str = "Upload a card or text"

    memory: str = "Memory"
    search: str = "Search"
    search_hint: str = "All, the latest first"
    memories: str = "Memories"
    pick_one: str = "Pick one to edit or delete it."
    none: str = "There are none."
    only_first: str = "These are the first {}: search for others."
    text: str = "Text"
    add: str = "Add as new"
    save: str = "Save edit"
    delete: str = "Delete"
    forget_all: str = "Forget everything"
    confirm: str = "Type the name to confirm"
    confirm_hint: str = "It erases what this persona knows of you, and cannot be undone."
    forget: str = "Forget me"
    unconfirmed: str = "type the user's name to confirm"
    unpicked: str = "pick a memory first"
    said: str = "said"
    summary_of: str = "summary"
    source: str = "from “{}”"
    times: str = "{} times"
    replaced: str = "no longer true"

    summarize: str = "Summarize"
    transcript: str = "A chat"
    transcript_hint: str = (
        "Paste lines such as “Jo: See you at six”, or a WhatsApp or KakaoTalk export"
    )
    upload_chat: str = "Upload a chat"
    write_summary: str = "Write a summary"
    summary: str = "Summary"
    summary_hint: str = "Its model is for non-commercial use. An import does not use it."
    speaker: str = "Which speaker are you?"
    nobody: str = "None of them"
    date_order: str = "01/02 means"
    date_orders: tuple[str, ...] = ("What the chat shows", "1 February", "2 January")
    import_chat: str = "Import into memory"
    imported: str = "Added {:,} of {:,} messages."


LABELS = {
    "en": Labels(),
    "ko": Labels(
        intro="이 컴퓨터 안에서 나를 기억하는 대화 상대입니다. 나에 대해 이야기하고, "
        "**새 대화**를 누른 뒤 물어보세요.",
        chat="대화",
        message="메시지",
        message_hint="메시지를 입력하세요",
        examples=("우리 집 고양이 이름은 나비야.", "내 고양이 이름이 뭐였지?"),
        try_one="예시",
        new_conversation="새 대화",
        retry="다시 답하기",
        undo="되돌리기",
        clear="지우고 잊기",
        memories_used="사용한 기억",
        memories_to_come="답변에 쓰인 기억이 여기에 나옵니다.",
        no_memory_used="사용한 기억이 없습니다.",
        candidates="마지막 답변의 후보",
        scores="순위 점수 {:.2f} · 확률 {:.2f} · 적합도 {:.2f}",
        no_rival="견줄 만한 다른 후보가 없었습니다.",
        no_candidates="답변 후보가 순위대로 여기에 나옵니다.",
        user="사용자",
        user_hint="사용자마다 기억이 따로 있습니다.",
        character="대화 상대",
        character_hint="각자 자기가 들은 것만 기억합니다.",
        unnamed="기본",
        persona="페르소나",
        persona_hint="고치면 다음 답변부터 적용됩니다.",
        upload_persona="캐릭터 카드나 텍스트 올리기",
        memory="기억",
        search="검색",
        search_hint="전체, 최근 것부터",
        memories="기억 목록",
        pick_one="고치거나 지울 기억을 고르세요.",
        none="기억이 없습니다.",
        only_first="처음 {}개입니다. 나머지는 검색하세요.",
        text="내용",
        add="새로 추가",
        save="수정 저장",
        delete="삭제",
        forget_all="모두 잊기",
        confirm="확인하려면 사용자 이름을 입력하세요",
        confirm_hint="이 대화 상대가 나에 대해 아는 것을 모두 지우며, 되돌릴 수 없습니다.",
        forget="나를 잊기",
        unconfirmed="확인하려면 사용자 이름을 입력하세요",
        unpicked="먼저 기억을 고르세요",
        said="한 말",
        summary_of="요약",
        source="출처 “{}”",
        times="{}번",
        replaced="지금은 아님",
        summarize="요약",
        transcript="대화 내용",
        transcript_hint="“민수: 여섯 시에 봐” 같은 줄이나 카카오톡 대화를 붙여 넣으세요",
        upload_chat="대화 파일 올리기",
        write_summary="요약하기",
        summary="요약문",
        summary_hint="요약 모델은 비상업용입니다. 가져오기에는 쓰이지 않습니다.",
        speaker="이 중 누가 나인가요?",
        nobody="아무도 아님",
        date_order="01/02의 뜻",
        date_orders=("대화를 보고 판단", "2월 1일", "1월 2일"),
        import_chat="기억으로 가져오기",
        imported="메시지 {1:,}개 중 {0:,}개를 추가했습니다.",
    ),
}
