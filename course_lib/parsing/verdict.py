"""Whether a critic is satisfied.

A wrong "yes" ends the work with a fault in it, and a wrong "no" costs one more round. So an
approval must be a clause of its own, about the whole work, with no objection anywhere near.
"""

import re
from itertools import pairwise

from .text import drop_fences, visible_text

FLAGS = re.VERBOSE | re.IGNORECASE

CHANGES = r"""(?: (?:any|further|more|additional|other)[ ] ){0,2}
    (?: improvements? | changes? | revisions? | modifications? | edits? | fixes | corrections? )"""
IMPROVE = r"(?:再|进一步的?|继续|做|作|进行|任何){0,4} (?:改[进动]?|修改|优化|调整|更改)"
LABEL = r"""(?: (?:final[ ]|overall[ ])?
    (?: verdict | conclusion | feedback | review | critique | status | result | answer | overall )
    | (?:最终|评审|审查)? (?:结论|反馈|意见|评价|结果) ) [ ]?[:：][ ]?"""
# The words that may stand before an approval. "The names need no changes" approves only a part.
LEAD_IN = r"""(?:
      (?: overall | therefore | thus | i[ ](?:think|see|have) | there(?:[ ]is|[ ]are|'s)
        | (?:the|this|your)[ ](?:current[ ])?
          (?: code | draft | answer | solution | implementation | text | version | function
            | program | algorithm | paragraph | plan | response )
        | this | it | it's | that | that's | everything | is )[ ]
    | 我认为|我觉得|因此|所以|故|整体上?|总体上?|目前|当前的?|已经?|暂时?|完全|确实|均
    | (?:综合|总的|总体|整体)(?:来[看说]|而言|看) | 综上(?:所述)? | 总之
    | 现在的? | 上述 | 以上 | 你的 | 整[个段篇]
    | (?: 这[段份个篇一]? | 该 | 此 | 本 ) (?: \w{1,4}? (?=代码|算法|实现|函数|程序|方案) )?
    | 代码|算法|实现|答案|回答|文章|方案|版本?|函数|程序|[解筛写做]法|草稿|初稿|计划|是?最优
)"""
APPROVAL = re.compile(
    rf"""
    (?:{LABEL})? {LEAD_IN}{{0,5}}
    (?:   no[ ]{CHANGES} (?:[ ]is|[ ]are)? (?:[ ](?:needed|required|necessary|to[ ]suggest))?
        | no[ ](?:need|room)[ ] (?: for[ ]{CHANGES} | to[ ](?:improve|change)(?:[ ]it)? )
        | (?: (?:needs|requires)[ ]no | does(?:[ ]not|n't)[ ](?:need|require) )[ ]{CHANGES}
        | nothing[ ] (?:(?:more|further|left|else|needs)[ ])? to[ ](?:improve|change|fix)
        | (?:i[ ])?approved? | lgtm | looks[ ]good(?:[ ]to[ ]me)?
        | (?P<correct> (?:looks[ ]|seems[ ])? (?:fully[ ]|entirely[ ])? (?:correct|right)
                     | 是?正确(?:的|无误)? )
        | (?:无需|无须|不需要?|不用|不必|没有?必要) {IMPROVE}
        | (?:没有?|无) (?:什么|其他|任何)? (?:需要|可以?|要) {IMPROVE} (?:的地方|之处|的)?
        | (?:审核|评审|审查)?通过 | 批准
    )
    (?: [ ](?: here | now | further | at[ ]this[ ](?:point|time|stage) | as[ ]is ) | 了 )?
    (?: [:：] (?P<reason>.*) )?
    """,
    FLAGS,
)
OBJECTION = re.compile(
    r"""
      \b(?: but | however | (?:al)?though | except | otherwise | apart[ ]from | other[ ]than
          | aside | if | unless | provided | assuming | as[ ]long[ ]as | until | pending
          | as[ ]for | as[ ]to | should | must | please | consider | suggest | recommend | could | would
          | maybe | perhaps | (?<!no[ ])needs? | (?:cannot|can't)[ ]say | disagree | rejected
          | only | almost | not[ ](?:yet|quite|really) )\b
    | ^(?: add | use | fix | change | replace | remove | rename | make | try | handle | just
         | once | after | when | regarding | for(?=(?:[ ]\w++){1,2}$) )\b
    | [?？] | 但|虽然|不过|然而|可是|只是|除[了非]|其[余他它]|否则|如果|假如|若|只[要有]|前提|方面
    | 至于|关于|(?:部分|的话)$
    | 请|建议|应[当该]|必须|最好(?!的)|(?<![不无])需(?!求)|[改换][成为用]|可以再|并非|不能说|后$
    """,
    FLAGS,
)
FAULT = re.compile(
    r"""
      \b(?: bugs? | wrong | incorrect | fail\w*+ | crash\w*+ | broken | missing | skip\w*+ | slow
          | errors? | issues? | problems? | inefficient | unclear
          | (?:not|\w{2,5}n't)[ ](?:correct|right|good|optimal|handled?|work|pass|approved) )\b
    | 错(?<!不错)|问题|越界|失败|崩溃|遗漏|缺[少陷]|太[慢多长]|反了|[少多漏]算|漏[了掉]|死循环|溢出
    | 没有?(?:处理|考虑|检查|判断|返回|终止|排序) | 不[对够足]|[不未](?:正确|通过|处理)
    """,
    FLAGS,
)
# What makes a named fault harmless: "no bugs", "the bug is fixed".
EXCUSE = re.compile(
    r"""
      \b(?: no | without | free | handles | handling | solves
          | (?:is|are|was|were|been|now)[ ](?:fixed|resolved|addressed|handled) )\b
    | (?:没有?|未|无|不会|不存在) (?!处理|考虑|解决) \w{0,8}?
      (?:错|问题|越界|遗漏|缺陷|多余|冗余|重复|溢出|bug)
    | 已经?(?:修复|解决|修正) | 错误处理 | 不再 | 避免|消除 | raises
    | (?:not|n't|never)[ ](?:crash|fail|skip)
    """,
    FLAGS,
)
PRAISE = re.compile(
    r"""
      \b(?: correct(?:ly)? | good | great | well | nice | clear | clean | optimal | efficient
          | fine | pass(?:es|ed)? | covered | handle[sd] | ready | complete | accurate | linear
          | yes | thanks | ship | no[ ](?:bugs|errors|issues|problems) )\b
    | 正确|最优|清[晰楚]|简洁|高效|很好|不错|通过|完[整善美]|准确|覆盖|满足|没有?问题
    | 可以(?:直接)?[提发使交]
    """,
    FLAGS,
)
NEGATION = re.compile(r"\b(?:not|never|hardly|far from)\b|n't|不(?!错)|未|没", re.IGNORECASE)
# A clause that only names a part, as in "命名，无需改进", narrows the approval to that part.
TOPIC = re.compile(
    r"(?:[一-鿿]{1,4}|[一-鿿]+的[一-鿿]{1,4}|(?:the|your) \w+(?: \w+)?)", re.IGNORECASE
)
STATEMENT = re.compile(
    r"[已够很都了过是有也均能较看说快]|(?:passe|work|run|look)s?\b", re.IGNORECASE
)

DECORATION = re.compile(r"[*_#`\[\]【】✅👍✔\ufe0f]")
QUOTED_REPLY = re.compile(rf"""(?:{LABEL})? ["'“「] (?P<words>[^"“”「」]*) ["'”」] [.。]?""", FLAGS)
SENTENCE_END = re.compile(r"\.(?!\w)|[!。！\n]")
CLAUSE_END = re.compile(
    r"[,;，；—–(（)）]| - |\b(?:and|so|as(?= it)|because|since)\b", re.IGNORECASE
)


def is_approval(text: str) -> bool:
    """True only if the reply plainly says that nothing needs to change. When in doubt, False."""
    text = drop_fences(visible_text(text)).replace("’", "'").replace("**", "")
    text = DECORATION.sub(" ", text).strip()
    if quoted := QUOTED_REPLY.fullmatch(text):  # The critic copied the prompt's quotes too.
        text = quoted["words"]
    clauses = [
        [" ".join(part.split()).lstrip("- ") for part in CLAUSE_END.split(sentence) if part.strip()]
        for sentence in SENTENCE_END.split(text)
    ]
    approved = False
    for sentence in clauses:
        remarks: list[str] = []
        for before, clause in pairwise(["", *sentence]):
            if approval := APPROVAL.fullmatch(clause):
                if _names_a_part(before):
                    return False
                clause = (approval["reason"] or "").strip()
                # "It is correct" approves only if all the rest is praise: see the end.
                approved = approved or not approval["correct"]
            if _is_criticism(clause, approved):
                return False
            remarks += [clause] if approved and clause else []
        # No list of faults is complete, so what comes after the approval has to be praise.
        if remarks and not PRAISE.search(" ".join(remarks)):
            return False
    said = [clause for sentence in clauses for clause in sentence]
    only_praise = all(APPROVAL.fullmatch(clause) or PRAISE.search(clause) for clause in said)
    return approved or (only_praise and any(map(APPROVAL.fullmatch, said)))


def _is_criticism(clause: str, after_approval: bool) -> bool:
    is_fault = FAULT.search(clause) or (after_approval and NEGATION.search(clause))
    return bool(OBJECTION.search(clause) or (is_fault and not EXCUSE.search(clause)))


def _names_a_part(clause: str) -> bool:
    says_more = STATEMENT.search(clause) or PRAISE.search(clause) or APPROVAL.match(clause)
    is_the_whole = re.fullmatch(rf"{LEAD_IN}{{1,5}}[ ]?", f"{clause} ", FLAGS)
    return bool(TOPIC.fullmatch(clause) and not says_more and not is_the_whole)
