"""Invented facts in English and Chinese, and the ways that an agent rewrites them."""

import re
from itertools import accumulate, product

NOUNS = """
    build release branch cache database queue token review invoice dashboard worker cluster
    schema migration alert backup gateway report budget contract customer pipeline index secret
    ticket meeting roadmap sandbox webhook ledger payment search upload export license proxy
    runner bucket certificate domain template linter fixture package container metric quota
    session account calendar vendor forecast survey onboarding handbook outage rollback replica
    snapshot firewall scheduler parser importer newsletter catalogue warehouse refund coupon
""".split()  # noqa: SIM905
# Each row holds words that mean the same.
VERBS = [
    row.split("/")
    for row in """
        needs/requires uses/employs blocks/stops checks/verifies owns/maintains builds/produces
        sends/delivers keeps/retains skips/omits starts/launches updates/refreshes reads/loads
        deletes/removes approves/accepts watches/monitors limits/caps copies/mirrors signs/seals
    """.split()  # noqa: SIM905
]
WHEN = [
    *("every night", "on Fridays", "before each release", "after a failed deploy", "in staging"),
    *("only in production", "once a quarter", "during the freeze", "when the tests pass"),
]
CHINESE_NOUNS = """
    数据库 缓存 部署 发布 测试 接口 日志 监控 告警 备份 网关 队列 密钥 账单 客户 合同 报表 索引
    分支 评审 容器 集群 域名 证书 脚本 配置 权限 订单 支付 库存 会议 文档 模板 任务 流水线 镜像
""".split()  # noqa: SIM905
CHINESE_VERBS = [
    row.split("/")
    for row in "需要/必须有 使用/采用 检查/核对 负责/维护 生成/产出 删除/清理 更新/刷新".split()  # noqa: SIM905
]
CHINESE_WHEN = ["每天晚上", "每周五", "上线之前", "失败之后", "在预发环境", "每个季度"]
# Forms that many different facts fill in, so that they look alike.
FORMS = [
    "{name} prefers short replies about the {noun}",
    "The {name} service listens on port {number}",
    "Ask {name} before changing the {noun} settings",
    "Status of {name}: {number} open tickets",
    "{name} 服务的端口是 {number}",
]
# Lines that stand, word for word, in many places.
REFRAINS = ["No known issues", "Owner: to be decided", "Reviewed weekly", "暂无更新"]

_SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]
_SYNONYMS = {a: b for row in (*VERBS, *CHINESE_VERBS) for a, b in (row, row[::-1])}
_SYNONYM = re.compile("|".join(sorted(_SYNONYMS, key=len, reverse=True)))
_CLAUSE_END = re.compile(r"; |；")


class Prose:
    """Names are drawn by Zipf's law: a few are everywhere, and most are rare."""

    def __init__(self, random, names):
        self.random = random
        self._names = ["".join(random.choices(_SYLLABLES, k=3)) for _ in range(names)]
        self._weights = list(accumulate(1 / (rank + 10) for rank in range(names)))

    def name(self):
        return self.random.choices(self._names, cum_weights=self._weights)[0]

    def clause(self, chinese):
        pick, name, number = self.random.choice, self.name, self.random.randint(2, 900)
        if chinese:
            first, second = self.random.sample(CHINESE_NOUNS, 2)
            ending = pick(["", f"，上限 {number}", f"和{pick(CHINESE_NOUNS)}"])
            verb = pick(pick(CHINESE_VERBS))
            return f"{name()} 的{first}{pick(CHINESE_WHEN)}{verb}{second}{ending}"
        subject = pick([f"the {name()} {pick(NOUNS)}", name().title(), f"`{name()}.sh`"])
        thing = pick([f"the {pick(NOUNS)} {pick(NOUNS)}", f"{number} {pick(NOUNS)}s", name()])
        ending = pick(["", f" {pick(WHEN)}", f" {pick(WHEN)}", f" for the {pick(NOUNS)} team"])
        return f"{subject} {pick(pick(VERBS))} {thing}{ending}"

    def fact(self):
        chinese = self.random.random() < 0.15
        count = self.random.choices([1, 2, 3], [5, 4, 1])[0]
        return self.join([self.clause(chinese) for _ in range(count)])

    def look_alike(self):
        form, number = self.random.choice(FORMS), self.random.randint(1000, 9999)
        return form.format(name=self.name().title(), noun=self.random.choice(NOUNS), number=number)

    def join(self, clauses):
        text = ("; " if clauses[0].isascii() else "；").join(clauses)
        return text[0].upper() + text[1:]

    def clauses(self, text):
        return _CLAUSE_END.split(text)

    def reword(self, text):
        """One or two edits that leave it the same fact."""
        edits = [self._renumber, self._synonyms, self._extend, self._trim, self._reorder]
        edits += [self._qualify]
        for edit in self.random.sample(edits, self.random.choice([1, 1, 2])):
            text = edit(text)
        return text

    def reformat(self, text):
        if "**" not in text and (word := re.search(r"(?<= )[a-z]{4,}(?= )", text)):
            return f"{text[: word.start()]}**{word[0]}**{text[word.end() :]}"
        return text.replace("，", ", ") if "，" in text else text.removesuffix(".") + "."

    def _renumber(self, text):
        return re.sub(r"\d+", lambda _: str(self.random.randint(2, 9999)), text)

    def _synonyms(self, text):
        return _SYNONYM.sub(lambda found: _SYNONYMS[found[0]], text)

    def _extend(self, text):
        return self.join([*self.clauses(text)[:3], self.clause(not text.isascii())])

    def _trim(self, text):
        clauses = self.clauses(text)
        return self.join(clauses[:-1] or clauses)

    def _reorder(self, text):
        return self.join(self.clauses(text)[::-1])

    def _qualify(self, text):
        english = ["As a rule, ", "Since the last outage, ", "Note: "]
        return self.random.choice(english if text.isascii() else ["注意：", "通常"]) + text


class TerseProse(Prose):
    """Short facts from a small vocabulary, so that unrelated ones share many words."""

    def __init__(self, random, names):
        super().__init__(random, names=30)

    def clause(self, chinese):
        pick = self.random.choice
        if chinese:
            return f"{pick(CHINESE_NOUNS)}{pick(pick(CHINESE_VERBS))}{pick(CHINESE_NOUNS)}"
        thing = f"the {pick(NOUNS[:20])} {pick(WHEN)}"
        return f"the {self.name()} service {pick(pick(VERBS[:8]))} {thing}"

    def fact(self):
        return self.join([self.clause(self.random.random() < 0.15)])


STYLES = {"varied": Prose, "terse": TerseProse}
