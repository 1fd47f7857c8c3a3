about: Chinese is understood, and answered in Chinese.
profile: original
files: {src/app.py: "size = 1\n", docs/notes.md: "notes\n"}
steps:
  - {user: 长跑模式是什么？, expect: marathon=idle}
  - {user: 按长跑模式做：整理导入脚本, expect: marathon=exploring, says: 长跑模式已触发}
  - action: marathon_plan
    args:
      goal: 整理导入脚本
      scope: [src]
      constraints: []
      acceptance: [测试通过]
      priority: robust
      stop_condition: 测试通过
      high_risk: []
      batches: [{summary: 拆分函数, deliverable: src/app.py}]
    says: ["---方案卡---", "[推断]"]
  - {user: 这样可以吗？, expect: marathon=planned}
  - {user: 确认, expect: marathon=running, says: "[执行 B1"}
  - {user: 终止那个进程, expect: marathon=running}
  - {user: 终止, expect: marathon=stopped}
